//===- ParameterLayout.cpp - A parameter as nvcc lays it out --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ParameterLayout.h"
#include "AccessPath.h"
#include "cmem/Support/Wording.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace cmem {
namespace {

/// A base, a field or a capture.
struct Part {
  QualType Type;
  /// What has its name. Null for a base, and for `this`.
  const NamedDecl *Named = nullptr;
  SourceLocation Loc;
  /// In Clang's layout.
  uint64_t Offset = 0;
  bool IsCapture = false;
};

/// The user's names on the way from a parameter to one of its parts.
struct PartName {
  StringRef Kind = "parameter";
  std::string Path;
  SourceLocation Loc;

  PartName then(const Part &Next, const ParsedUnit &Unit) const {
    if (Unit.isOutside(Next.Loc) ||
        (!Next.IsCapture && (!Next.Named || !Next.Named->getIdentifier())))
      return *this;
    std::string Own = Next.Named ? Next.Named->getNameAsString() : "*this";
    if (Next.IsCapture)
      return {"capture", Own, Next.Loc};
    return {Kind == "capture" ? Kind : "member",
            Path.empty() ? Own : Path + "." + Own, Next.Loc};
  }
  std::string describe() const { return (Kind + " " + quote(Path)).str(); }
};

/// Finds the constants of the enclosing function that a lambda names.
class NamedConstants : public ConstDynamicRecursiveASTVisitor {
public:
  explicit NamedConstants(const CXXRecordDecl *Closure) : Closure(Closure) {}

  bool VisitDeclRefExpr(const DeclRefExpr *Name) override {
    const auto *V = dyn_cast<VarDecl>(Name->getDecl());
    if (V && V->hasLocalStorage() && Name->isNonOdrUse() == NOUR_Constant &&
        !Closure->Encloses(V->getDeclContext()))
      Found.insert({V, Name->getLocation()});
    return true;
  }

  llvm::MapVector<const VarDecl *, SourceLocation> Found;

private:
  const CXXRecordDecl *Closure;
};

} // namespace

static const CXXRecordDecl *soundClassOf(QualType T, const ASTContext &AST) {
  return sizeOf(T, AST) ? T->getAsCXXRecordDecl() : nullptr;
}

static SmallVector<Part> partsOf(const CXXRecordDecl *Class) {
  const ASTContext &AST = Class->getASTContext();
  const ASTRecordLayout &Layout = AST.getASTRecordLayout(Class);
  SmallVector<Part> Parts;
  for (const CXXBaseSpecifier &Base : Class->bases())
    if (const CXXRecordDecl *Own = Base.getType()->getAsCXXRecordDecl();
        !Base.isVirtual() && !Own->isEmpty())
      Parts.push_back({Base.getType(), nullptr, Base.getBeginLoc(),
                       uint64_t(Layout.getBaseClassOffset(Own).getQuantity())});
  for (const FieldDecl *Field : Class->fields()) {
    Part &Own = Parts.emplace_back(
        Part{Field->getType(), Field, Field->getLocation(),
             AST.getFieldOffset(Field) / AST.getCharWidth()});
    if (!Class->isLambda() || Field->getFieldIndex() >= Class->capture_size())
      continue;
    const LambdaCapture *Capture = Class->getCapture(Field->getFieldIndex());
    Own.Named =
        Capture->capturesVariable() ? Capture->getCapturedVar() : nullptr;
    Own.Loc = Capture->getLocation();
    Own.IsCapture = true;
  }
  return Parts;
}

/// Whether nvcc replaces \p Class by a wrapper of its own.
static bool isExtendedLambda(const CXXRecordDecl *Class) {
  const auto *Owner = dyn_cast_or_null<FunctionDecl>(
      Class->isLambda() ? Class->getParentFunctionOrMethod() : nullptr);
  return Owner && isOnHost(Owner) && !isKernel(Owner);
}

static bool holdsExtendedLambda(QualType T, const ASTContext &AST) {
  const CXXRecordDecl *Class = soundClassOf(T, AST);
  return Class && !Class->isUnion() &&
         (isExtendedLambda(Class) ||
          llvm::any_of(partsOf(Class), [&](const Part &Each) {
            return holdsExtendedLambda(Each.Type, AST);
          }));
}

/// The wrapper also holds the constants that the body names, in their order.
static SmallVector<Part> capturesOf(const CXXRecordDecl *Closure) {
  SmallVector<Part> Parts = partsOf(Closure);
  const CXXMethodDecl *Call = Closure->getLambdaCallOperator();
  const ASTContext &AST = Closure->getASTContext();
  NamedConstants Named(Closure);
  if (Closure->getLambdaCaptureDefault() == LCD_ByCopy)
    Named.TraverseStmt(Call->getBody());
  for (auto [V, Loc] : Named.Found) {
    if (llvm::is_contained(llvm::map_range(Parts, std::mem_fn(&Part::Named)),
                           V))
      continue;
    auto *Later = llvm::find_if(Parts, [&, Loc = Loc](const Part &Each) {
      return AST.getSourceManager().isBeforeInTranslationUnit(Loc, Each.Loc);
    });
    Parts.insert(Later, {V->getType(), V, Loc});
  }
  // The host's side of such a lambda lies behind a pointer.
  if (const auto *Host = Call->getAttr<CUDAHostAttr>();
      Host && !Host->isImplicit())
    Parts.push_back({AST.VoidPtrTy});
  return Parts;
}

static TypeLayout layOut(QualType T, const ASTContext &AST) {
  if (T->isReferenceType())
    T = AST.VoidPtrTy;
  if (!sizeOf(T, AST))
    return {};
  if (!holdsExtendedLambda(T, AST))
    return {sizeOf(T, AST), uint64_t(AST.getTypeAlignInChars(T).getQuantity())};
  const CXXRecordDecl *Class = T->getAsCXXRecordDecl();
  TypeLayout Whole{0, uint64_t(AST.getTypeAlignInChars(T).getQuantity())};
  for (const Part &Each :
       isExtendedLambda(Class) ? capturesOf(Class) : partsOf(Class)) {
    TypeLayout Own = layOut(Each.Type, AST);
    Whole.Bytes = llvm::alignTo(Whole.Bytes, Own.Alignment) + Own.Bytes;
    Whole.Alignment = std::max(Whole.Alignment, Own.Alignment);
  }
  Whole.Bytes =
      llvm::alignTo(std::max<uint64_t>(Whole.Bytes, 1), Whole.Alignment);
  return Whole;
}

TypeLayout layOutParameter(QualType T, const ASTContext &AST) {
  return layOut(T->isSpecificBuiltinType(BuiltinType::LongDouble)
                    ? QualType(AST.DoubleTy)
                    : T,
                AST);
}

const CXXRecordDecl *usersClassIn(ParsedUnit &Unit, QualType T) {
  const CXXRecordDecl *Class =
      soundClassOf(Unit.AST.getBaseElementType(T), Unit.AST);
  if (!Class || !Unit.isOutside(Class->getLocation()))
    return Class;
  const CXXRecordDecl *Largest = nullptr;
  auto SizeOf = [&](const CXXRecordDecl *Of) {
    return Unit.AST.getASTRecordLayout(Of).getSize();
  };
  for (const Part &Each : partsOf(Class))
    if (const CXXRecordDecl *Own = usersClassIn(Unit, Each.Type);
        Own && (!Largest || SizeOf(Own) > SizeOf(Largest)))
      Largest = Own;
  return Largest;
}

static void addParts(ParsedUnit &Unit, QualType T, const PartName &Name,
                     std::vector<ParameterPart> &Into) {
  const CXXRecordDecl *Class = soundClassOf(T, Unit.AST);
  uint64_t Bytes = layOutParameter(T, Unit.AST).Bytes;
  SmallVector<Part> Parts =
      Class && usersClassIn(Unit, T) ? partsOf(Class) : SmallVector<Part>();
  // A class of many small members is best named as a whole.
  if (!Name.Path.empty() &&
      llvm::none_of(Parts,
                    [&](const Part &Each) {
                      return 4 * sizeOf(Each.Type, Unit.AST) >= Bytes;
                    }) &&
      !(Class && Class->isLambda()))
    Parts.clear();
  if (Parts.empty() && !Name.Path.empty())
    Into.push_back({Name.describe(), Unit.Where.locate(Name.Loc), Bytes});
  for (const Part &Each : Parts)
    addParts(Unit, Each.Type, Name.then(Each, Unit), Into);
}

void addParts(ParsedUnit &Unit, const ParmVarDecl *P,
              std::vector<ParameterPart> &Into) {
  PartName Name;
  if (Unit.Where.isUsers(P->getLocation()))
    Name = {"parameter",
            P->getIdentifier()
                ? P->getNameAsString()
                : P->getType().getAsString(Unit.AST.getPrintingPolicy()),
            P->getLocation()};
  addParts(Unit, P->getType(), Name, Into);
}

std::string describeMemberAt(ParsedUnit &Unit, QualType T, int64_t Offset) {
  PartName Name;
  while (const CXXRecordDecl *Class = soundClassOf(T, Unit.AST)) {
    SmallVector<Part> Parts = partsOf(Class);
    llvm::erase_if(Parts, [&](const Part &Each) {
      return uint64_t(Offset) - Each.Offset >= sizeOf(Each.Type, Unit.AST);
    });
    // The members of a union cannot be told apart.
    if (Parts.empty() || (Class->isUnion() && Parts.size() > 1))
      break;
    Name = Name.then(Parts.back(), Unit);
    Offset -= int64_t(Parts.back().Offset);
    T = Parts.back().Type;
  }
  return Name.Path.empty() ? "" : Name.describe();
}

} // namespace cmem
