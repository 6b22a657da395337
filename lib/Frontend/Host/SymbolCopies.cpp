//===- SymbolCopies.cpp - What a copy to or from a symbol moves -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SymbolCopies.h"
#include "CudaApi.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cmem {

// The values of cudaMemcpyKind.
constexpr int64_t HostToHost = 0, HostToDevice = 1, DeviceToHost = 2,
                  DeviceToDevice = 3;

/// Whether \p S may be meant as bytes: it has a `sizeof` or a call, or a
/// variable whose value cannot be seen not to.
static bool mayCountBytes(const Stmt *S, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 16;
  if (!S || isa<UnaryExprOrTypeTraitExpr, CallExpr>(S) || Depth == MaxDepth)
    return true;
  if (const auto *Name = dyn_cast<DeclRefExpr>(S))
    if (const auto *V = dyn_cast<VarDecl>(Name->getDecl()))
      return mayCountBytes(V->getAnyInitializer(), Depth + 1);
  return llvm::any_of(S->children(), [&](const Stmt *Child) {
    return mayCountBytes(Child, Depth + 1);
  });
}

/// The floating type that \p T is made of, as float4 is of float. Else null.
static const Type *realOf(const Type *T) {
  T = T->getBaseElementTypeUnsafe()->getUnqualifiedDesugaredType();
  const CXXRecordDecl *Record = T->getAsCXXRecordDecl();
  if (!Record)
    return T->isRealFloatingType() ? T : nullptr;
  const Type *Common = nullptr;
  if (!Record->hasDefinition() || Record->getNumBases())
    return nullptr;
  for (const FieldDecl *Field : Record->fields()) {
    const Type *Own = realOf(Field->getType().getTypePtr());
    if (!Own || (Common && Own != Common))
      return nullptr;
    Common = Own;
  }
  return Common;
}

static bool isHostObject(const Expr *Buffer) {
  const auto *Address = dyn_cast<UnaryOperator>(Buffer);
  bool IsAddress = Address && Address->getOpcode() == UO_AddrOf;
  const auto *Name =
      dyn_cast<DeclRefExpr>(IsAddress ? Address->getSubExpr() : Buffer);
  const auto *V = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  return V && V->hasLocalStorage() && !V->getType()->isReferenceType() &&
         (IsAddress || V->getType()->isArrayType());
}

static SymbolCall::Mistake findMistake(const SymbolSite &Site,
                                       const Expr *Buffer, SymbolCall &Into,
                                       ASTContext &AST) {
  const Expr *Kind = argumentNamed(Site.Call, "kind"),
             *Offset = argumentNamed(Site.Call, "offset"),
             *Count = argumentNamed(Site.Call, "count");
  std::optional<int64_t> Way = Kind ? constantOf(Kind, AST) : std::nullopt;
  if (Way == HostToHost || Way == (Into.IsUpload ? DeviceToHost : HostToDevice))
    return SymbolCall::WrongDirection;
  if (Way == DeviceToDevice && isHostObject(Buffer))
    return SymbolCall::BufferOnHost;
  if (const EnumDecl *Given =
          Offset ? Offset->IgnoreParenImpCasts()->getType()->getAsEnumDecl()
                 : nullptr;
      Given && Given->getName() == "cudaMemcpyKind" && Into.Offset != 0)
    return SymbolCall::KindAsOffset;
  if (!Site.Variable || !Count)
    return SymbolCall::None;

  QualType Whole = Site.Variable->getMostRecentDecl()->getType(),
           Element = AST.getBaseElementType(Whole);
  const Type *Other = Buffer->getType()->getPointeeOrArrayElementType();
  if (const Type *Ours = realOf(Element.getTypePtr()), *Theirs = realOf(Other);
      Ours && Theirs && AST.getTypeSize(Ours) != AST.getTypeSize(Theirs)) {
    Into.VariableType = QualType(Ours, 0).getAsString();
    Into.BufferType = QualType(Theirs, 0).getAsString();
    return SymbolCall::OtherReal;
  }
  uint64_t Size = sizeOf(Element, AST), Bytes = Into.Count.value_or(0);
  if (Size < 2 || !Bytes || mayCountBytes(Count) ||
      sizeOf(AST.getBaseElementType(QualType(Other, 0)), AST) != Size)
    return SymbolCall::None;
  // A number that is right in bytes for a few elements may be meant so.
  bool CountsAll =
      Bytes * Size == Into.BufferBytes ||
      (Bytes * Size == sizeOf(Whole, AST) && Bytes != Into.BufferBytes);
  Into.VariableType = Element.getUnqualifiedType().getAsString();
  return CountsAll || (Bytes % Size && Element->isScalarType())
             ? SymbolCall::CountInElements
             : SymbolCall::None;
}

void describeCopy(ParsedUnit &Unit, HostValues &Values, const SymbolSite &Site,
                  SymbolCall &Into) {
  ASTContext &AST = Unit.AST;
  const CudaFunction *Function = findCudaFunction(Site.Call);
  assert(Function && Function->takesSymbol());
  Into.Function = Function->Name;
  Into.Where = Unit.Where.locate(Site.Call->getBeginLoc());
  Into.IsUpload = Function->What == CudaFunction::Upload;
  auto Least = [&](StringRef Name) -> std::optional<uint64_t> {
    std::optional<uint64_t> Found;
    for (const auto &Each :
         Values.evaluate(argumentNamed(Site.Call, Name), {Site.Within})) {
      std::optional<int64_t> N = known::numberAt(Each);
      if (!N)
        return std::nullopt;
      Found = std::min<uint64_t>(*N, Found.value_or(*N));
    }
    return Found;
  };
  Into.Count = Least("count");
  Into.Offset = Least("offset");
  const Expr *Buffer = argumentNamed(Site.Call, Into.IsUpload ? "src" : "dst");
  if (!Buffer)
    return;

  const Expr *Bare = Buffer->IgnoreParenCasts();
  Into.Buffer = Lexer::getSourceText(
      CharSourceRange::getTokenRange(Bare->getSourceRange()),
      AST.getSourceManager(), AST.getLangOpts());
  if (uint64_t Bytes = 0; Buffer->tryEvaluateObjectSize(Bytes, AST, 0) && Bytes)
    Into.BufferBytes = Bytes;
  const Expr *Count = argumentNamed(Site.Call, "count");
  const auto *SizeOf = dyn_cast_or_null<UnaryExprOrTypeTraitExpr>(
      Count ? Count->IgnoreParenCasts() : nullptr);
  const Type *Element = Bare->getType()->getPointeeOrArrayElementType();
  if (SizeOf && SizeOf->getTypeOfArgument()->isPointerType() &&
      !Element->isPointerType() && Site.Variable &&
      !AST.getBaseElementType(Site.Variable->getType())->isPointerType() &&
      Into.BufferBytes != Into.Count)
    Into.SizeOfPointer = SizeOf->getTypeOfArgument().getAsString();
  Into.Wrong = findMistake(Site, Bare, Into, AST);
}

} // namespace cmem
