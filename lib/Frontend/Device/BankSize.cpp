//===- BankSize.cpp - The bytes that nvcc emits for a type ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// nvcc emits a class as its members with the padding that `sizeof` counts. But
/// a `long double` then becomes a `double`, and a scalar that a typedef has
/// misaligned moves to its natural place. So a variable's size can differ from
/// its `sizeof`.
///
//===----------------------------------------------------------------------===//

#include "Frontend/Device/AccessPath.h"
#include "Frontend/ParsedUnit.h"
#include "cmem/Frontend/NvccLayout.h"
#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace cmem {
namespace {

struct Emitted {
  uint64_t Bytes, Alignment;
};

} // namespace

/// Nothing if it is as `sizeof` says.
static std::optional<Emitted> emit(QualType T, const ASTContext &AST) {
  if (const ConstantArrayType *Array = AST.getAsConstantArrayType(T)) {
    std::optional<Emitted> Element = emit(Array->getElementType(), AST);
    if (Element)
      Element->Bytes *= Array->getZExtSize();
    return Element;
  }
  if (T->isSpecificBuiltinType(BuiltinType::LongDouble))
    return Emitted{sizeof(double), alignof(double)};
  const CXXRecordDecl *Class = T->getAsCXXRecordDecl();
  if (!Class || Class->isUnion() || Class->getNumVBases())
    return std::nullopt;

  const ASTRecordLayout &Layout = AST.getASTRecordLayout(Class);
  bool IsPacked =
      Class->hasAttr<PackedAttr>() || Class->hasAttr<MaxFieldAlignmentAttr>();
  bool Differs = false;
  Emitted Whole{0, 1};
  uint64_t End = 0;
  auto Add = [&](QualType Member, uint64_t Offset, uint64_t Bytes) {
    std::optional<Emitted> Own = emit(Member, AST);
    QualType Element = AST.getBaseElementType(Member).getCanonicalType();
    uint64_t Alignment = IsPacked ? 1
                         : Own    ? Own->Alignment
                         : Element->isScalarType()
                             ? AST.getTypeAlignInChars(Element).getQuantity()
                             : 1;
    Differs |= Own || Offset % Alignment;
    Whole.Bytes = llvm::alignTo(Whole.Bytes + Offset - End, Alignment) +
                  (Own ? Own->Bytes : Bytes);
    Whole.Alignment = std::max(Whole.Alignment, Alignment);
    End = Offset + Bytes;
  };
  for (const CXXBaseSpecifier &Base : Class->bases())
    if (const CXXRecordDecl *Own = Base.getType()->getAsCXXRecordDecl();
        !Own->isEmpty())
      Add(Base.getType(), Layout.getBaseClassOffset(Own).getQuantity(),
          AST.getASTRecordLayout(Own).getNonVirtualSize().getQuantity());
  for (const FieldDecl *Field : Class->fields())
    if (std::optional<int64_t> Offset = offsetOf(Field, AST);
        Offset && uint64_t(*Offset) >= End)
      Add(Field->getType(), *Offset, sizeOf(Field->getType(), AST));
  Whole.Bytes = llvm::alignTo(
      Whole.Bytes + Layout.getSize().getQuantity() - End, Whole.Alignment);
  if (!Differs && Whole.Bytes == uint64_t(Layout.getSize().getQuantity()))
    return std::nullopt;
  return Whole;
}

uint64_t bankSizeOf(ParsedUnit &Unit, QualType T) {
  uint64_t Bytes = sizeOf(T, Unit.AST);
  if (!Bytes || Unit.Mode.Rules != Compiler::Nvcc)
    return Bytes;
  T = NvccLayout::withPlainRows(T, Unit.AST);
  std::optional<Emitted> Own = emit(T, Unit.AST);
  return Own ? Own->Bytes : sizeOf(T, Unit.AST);
}

} // namespace cmem
