//===- SymbolCopies.cpp - What a copy to or from a symbol moves -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SymbolCopies.h"
#include "Counts.h"
#include "CudaApi.h"
#include "Frontend/Device/Conditions.h"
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

/// The class, if \p T keeps its elements apart from itself.
static const CXXRecordDecl *containerOf(QualType T) {
  const CXXRecordDecl *Class =
      T.isNull() ? nullptr : T.getNonReferenceType()->getAsCXXRecordDecl();
  return Class && Class->getIdentifier() &&
                 !Class->getEnclosingNamespaceContext()->isTranslationUnit() &&
                 Class->getASTContext().getSourceManager().isInSystemHeader(
                     Class->getLocation()) &&
                 llvm::is_contained({"vector", "host_vector", "device_vector",
                                     "basic_string", "valarray", "span",
                                     "unique_ptr", "shared_ptr"},
                                    Class->getName())
             ? Class
             : nullptr;
}

/// Whether \p Count is the `size()` of something, with no factor.
static bool countsElements(const Expr *Count, const Expr *Buffer) {
  const auto *Size = dyn_cast<CXXMemberCallExpr>(Count->IgnoreParenCasts());
  const CXXMethodDecl *Method = Size ? Size->getMethodDecl() : nullptr;
  if (!Method || !Method->getIdentifier() || Method->getName() != "size")
    return false;
  // It must be that of the buffer, whose elements are then known.
  auto Names = [&](auto &Self, const Stmt *S) -> bool {
    const auto *E = dyn_cast_or_null<Expr>(S);
    return E && (Expr::isSameComparisonOperand(
                     E, Size->getImplicitObjectArgument()) ||
                 llvm::any_of(E->children(), [&](const Stmt *Part) {
                   return Self(Self, Part);
                 }));
  };
  return Names(Names, Buffer);
}

/// The slips that the types of the variable, the buffer and the count show.
static SymbolCall::Mistake findWrongType(QualType Whole, const Expr *Buffer,
                                         const Expr *Count, SymbolCall &Into,
                                         ASTContext &AST) {
  QualType Element = AST.getBaseElementType(Whole),
           Other(Buffer->getType()->getPointeeOrArrayElementType(), 0);
  const auto *SizeOf =
      dyn_cast<UnaryExprOrTypeTraitExpr>(Count->IgnoreParenCasts());
  Into.VariableType = Element.getUnqualifiedType().getAsString();
  Into.BufferType =
      AST.getBaseElementType(Other).getUnqualifiedType().getAsString();
  if (containerOf(Other) && !containerOf(Element))
    return SymbolCall::AddressOfContainer;
  if (SizeOf && containerOf(SizeOf->getTypeOfArgument()) &&
      !containerOf(Element))
    return SymbolCall::SizeOfContainer;
  if (Whole->isPointerType() && Buffer->getType()->isPointerType() &&
      !Other->isVoidType() &&
      AST.hasSameUnqualifiedType(Whole->getPointeeType(), Other))
    return SymbolCall::PointerAsBuffer;
  const Type *Ours = realOf(Element.getTypePtr()),
             *Theirs = realOf(Other.getTypePtr());
  if (Ours && Theirs && AST.getTypeSize(Ours) != AST.getTypeSize(Theirs)) {
    Into.VariableType = QualType(Ours, 0).getAsString();
    Into.BufferType = QualType(Theirs, 0).getAsString();
    return SymbolCall::OtherReal;
  }
  // Bytes may hold anything, and unsigned words the bits of a real.
  auto IsNumber = [&](QualType T) {
    T = AST.getBaseElementType(T);
    return T->isSignedIntegerType() && sizeOf(T, AST) > 2;
  };
  if ((Ours && IsNumber(Other)) || (Theirs && IsNumber(Element)))
    return SymbolCall::OtherReal;
  return sizeOf(Other, AST) > 1 && countsElements(Count, Buffer)
             ? SymbolCall::CountInElements
             : SymbolCall::None;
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
  if (SymbolCall::Mistake Wrong =
          findWrongType(Whole, Buffer, Count, Into, AST))
    return Wrong;
  uint64_t Size = sizeOf(Element, AST), Bytes = Into.Count.value_or(0);
  if (Size < 2 || !Bytes || mayCountBytes(Count) ||
      sizeOf(AST.getBaseElementType(QualType(Other, 0)), AST) != Size)
    return SymbolCall::None;
  // A number that is right in bytes for a few elements may be meant so.
  bool CountsAll =
      Bytes * Size == Into.BufferBytes ||
      (Bytes * Size == sizeOf(Whole, AST) && Bytes != Into.BufferBytes);
  return CountsAll || (Bytes % Size && Element->isScalarType())
             ? SymbolCall::CountInElements
             : SymbolCall::None;
}

bool describeCopy(ParsedUnit &Unit, HostValues &Values, const SymbolSite &Site,
                  SymbolCall &Into) {
  ASTContext &AST = Unit.AST;
  const CudaFunction *Function = findCudaFunction(Site.Call);
  assert(Function && Function->takesSymbol());
  Into.Function = Function->Name;
  Into.Where = Unit.Where.locate(Site.Call->getBeginLoc());
  Into.IsUpload = Function->What == CudaFunction::Upload;
  if (!findCount(Unit, Values, Site, Into))
    return false;
  const Expr *Buffer = argumentNamed(Site.Call, Into.IsUpload ? "src" : "dst");
  if (!Buffer)
    return true;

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
  return true;
}

} // namespace cmem
