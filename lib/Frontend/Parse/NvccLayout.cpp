//===- NvccLayout.cpp - Types as nvcc lays them out -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Frontend/NvccLayout.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/TargetInfo.h"

using namespace clang;

namespace cmem {

NvccLayout::NvccLayout(const TargetInfo &Target) {
  auto &Own = const_cast<TargetInfo &>(Target);
  Own.LongDoubleWidth = Own.LongDoubleAlign = 128;
  // Or Clang refuses each use of so wide a type on the device.
  struct Opened : TargetInfo {
    using TargetInfo::HasFloat128;
  };
  Own.*&Opened::HasFloat128 = true;
}

/// Sets the alignment of \p Field to \p Bits, up or down.
static void realign(FieldDecl &Field, unsigned Bits) {
  ASTContext &AST = Field.getASTContext();
  Field.addAttr(PackedAttr::CreateImplicit(AST));
  Field.addAttr(AlignedAttr::CreateImplicit(
      AST, /*IsAlignmentExpr=*/true,
      IntegerLiteral::Create(AST, llvm::APInt(32, Bits / AST.getCharWidth()),
                             AST.UnsignedIntTy, Field.getLocation())));
}

/// Clang keeps no setter for this, but learns it from a constructor that is
/// added and taken away again.
static void makeNonPod(CXXRecordDecl &Class) {
  ASTContext &AST = Class.getASTContext();
  CXXConstructorDecl *Model = *Class.ctor_begin();
  QualType Type = AST.getFunctionType(AST.VoidTy, {AST.IntTy}, {});
  auto *Stand = CXXConstructorDecl::Create(
      AST, &Class, Model->getLocation(), Model->getNameInfo(), Type, nullptr,
      ExplicitSpecifier(), /*UsesFPIntrin=*/false, /*isInline=*/true,
      /*isImplicitlyDeclared=*/false, ConstexprSpecKind::Unspecified);
  Stand->setParams(ParmVarDecl::Create(AST, Stand, {}, {}, nullptr, AST.IntTy,
                                       nullptr, SC_None, nullptr));
  Stand->setAccess(AS_public);
  Class.addDecl(Stand);
  Class.removeDecl(Stand);
}

void NvccLayout::findSpellings(ASTContext &AST) {
  for (; TypesSeen < AST.getTypes().size(); ++TypesSeen)
    if (const auto *Written =
            dyn_cast<TemplateSpecializationType>(AST.getTypes()[TypesSeen]);
        Written && !Written->isDependentType() && !Written->isTypeAlias())
      if (const auto *Record = dyn_cast<RecordType>(Written->desugar()))
        Spellings.try_emplace(Record->getDecl()->getCanonicalDecl(), Written);
}

/// In bits. Zero unless \p T stands for an argument that was written as a
/// typedef with an alignment.
unsigned NvccLayout::alignmentFromArgument(QualType T) {
  while (const clang::ArrayType *Array = T->getAsArrayTypeUnsafe())
    T = Array->getElementType();
  const auto *Parameter = T->getAs<SubstTemplateTypeParmType>();
  const auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      Parameter ? Parameter->getAssociatedDecl() : nullptr);
  if (!Class || Parameter->getPackIndex() ||
      !isa<ClassTemplateDecl *>(Class->getSpecializedTemplateOrPartial()))
    return 0;
  findSpellings(Class->getASTContext());
  const TemplateSpecializationType *Written =
      Spellings.lookup(Class->getCanonicalDecl());
  if (!Written || Parameter->getIndex() >= Written->template_arguments().size())
    return 0;
  const TemplateArgument &Argument =
      Written->template_arguments()[Parameter->getIndex()];
  if (Argument.getKind() != TemplateArgument::Type)
    return 0;
  for (QualType Named = Argument.getAsType();
       const auto *Alias = Named->getAs<TypedefType>();
       Named = Alias->desugar())
    if (unsigned Bits = Alias->getDecl()->getMaxAlignment())
      return Bits;
  // An explicit instantiation is first spelled inside itself.
  Spellings.erase(Class->getCanonicalDecl());
  unsigned Bits = alignmentFromArgument(Argument.getAsType());
  Spellings[Class->getCanonicalDecl()] = Written;
  return Bits;
}

static QualType spelledOut(QualType T, const ASTContext &AST) {
  const ConstantArrayType *Array = AST.getAsConstantArrayType(T);
  return Array ? AST.getConstantArrayType(
                     spelledOut(Array->getElementType(), AST), Array->getSize(),
                     nullptr, ArraySizeModifier::Normal, 0)
               : T;
}

QualType NvccLayout::withPlainRows(QualType T, const ASTContext &AST) {
  const ConstantArrayType *Array = AST.getAsConstantArrayType(T);
  if (!Array || !Array->getElementType()->isArrayType() ||
      T->isDependentType() || T->isIncompleteType() || T->containsErrors())
    return T;
  QualType Plain = spelledOut(T, AST);
  return AST.getTypeAlign(Array->getElementType()) == AST.getTypeAlign(Plain)
             ? T
             : Plain;
}

void NvccLayout::adjust(TagDecl &D) {
  auto *Class = dyn_cast<CXXRecordDecl>(&D);
  if (!Class || Class->isDependentContext() || Class->isInvalidDecl() ||
      !Class->isCompleteDefinition())
    return;
  if (Class->isPOD() && !Class->isAggregate() && !Class->isEmpty() &&
      Class->hasUserDeclaredConstructor() && !Class->ctors().empty())
    makeNonPod(*Class);
  Class->dropAttr<MSStructAttr>();
  for (FieldDecl *Field : Class->fields())
    Field->setType(withPlainRows(Field->getType(), D.getASTContext()));

  const auto *Pack = Class->getAttr<MaxFieldAlignmentAttr>();
  if (Pack && llvm::any_of(Class->fields(), [&](const FieldDecl *Field) {
        return Field->getMaxAlignment() > Pack->getAlignment();
      })) {
    for (FieldDecl *Field : Class->fields())
      if (!Field->isBitField())
        realign(*Field,
                std::min(Pack->getAlignment(),
                         D.getASTContext().getTypeAlign(Field->getType())));
    Class->dropAttr<MaxFieldAlignmentAttr>();
    Class->addAttr(PackedAttr::CreateImplicit(D.getASTContext()));
  }
  for (FieldDecl *Field : Class->fields())
    if (unsigned Bits = alignmentFromArgument(Field->getType());
        Bits && !Field->isBitField())
      realign(*Field, Bits);
}

} // namespace cmem
