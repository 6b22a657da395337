//===- Launches.cpp - Kernel launches and their block shapes --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CudaApi.h"
#include "Frontend/Parse/Dialect.h"
#include "HostValues.h"
#include "cmem/Support/Serialize.h"
#include "clang/AST/Attr.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;

namespace cmem {
namespace {

struct LaunchSyntax {
  const Expr *Kernel, *Grid, *Block;
  /// Of the block's dim3 within the value of Block.
  int64_t BlockOffset = 0;
  ArrayRef<const Expr *> Arguments;
};

class LaunchFinder {
public:
  LaunchFinder(ParsedUnit &Unit, HostSide &Into)
      : Unit(Unit), Closed(Unit), Open(Unit, /*IsOpen=*/true), Into(Into) {}
  void run();

private:
  bool mayBeKernel(const ValueDecl *D) const;
  void resolve(HostValues &Values, const CallExpr *Call,
               const LaunchSyntax &Syntax, const HostValues::Frame &In);
  bool isOnlyQueried(const Expr *Mention) const;
  void add(const ValueDecl *Kernel, LaunchShape Shape);

  ParsedUnit &Unit;
  HostValues Closed, Open;
  /// For the launches that are being added; see Launch::IfImported.
  std::vector<std::string> Condition;
  HostSide &Into;
  llvm::DenseSet<const Expr *> Resolved;
  llvm::StringSet<> Added;
};

} // namespace

static StringRef calleeName(const CallExpr *Call) {
  const FunctionDecl *Callee = Call->getDirectCallee();
  return Callee && Callee->getIdentifier() ? Callee->getName() : "";
}

static std::optional<LaunchSyntax> matchLaunch(const CallExpr *Call) {
  ArrayRef<const Expr *> Args(Call->getArgs(), Call->getNumArgs());
  if (const auto *Chevrons = dyn_cast<CUDAKernelCallExpr>(Call)) {
    const CallExpr *Config = Chevrons->getConfig();
    if (!Config || Config->getNumArgs() < 2)
      return std::nullopt;
    // A launch on the device passes a buffer's address first.
    unsigned First = 0;
    while (First + 2 < Config->getNumArgs() &&
           !Config->getArg(First)->getType()->isRecordType())
      ++First;
    return LaunchSyntax{Call->getCallee(), Config->getArg(First),
                        Config->getArg(First + 1), 0, Args};
  }
  const CudaFunction *Function = findCudaFunction(Call);
  if (!Function || !Function->launches() || Args.size() < 2)
    return std::nullopt;
  constexpr int64_t Dim3Bytes = 12;
  if (Function->What == CudaFunction::Launch && Args.size() > 2)
    return LaunchSyntax{Args[0], Args[1], Args[2]};
  // cudaKernelNodeParams starts with the kernel, the grid and the block.
  if (Function->What == CudaFunction::KernelNode)
    return LaunchSyntax{Args.back(), Args.back(), Args.back(),
                        sizeof(void *) + Dim3Bytes};
  // cudaLaunchConfig_t starts with the grid and the block.
  return LaunchSyntax{Args[1], Args[0], Args[0], Dim3Bytes,
                      Function->What == CudaFunction::ConfiguredLaunch
                          ? Args.drop_front(2)
                          : ArrayRef<const Expr *>()};
}

/// `__block_size__` overrides a launch, whose grid then counts clusters.
static bool applyBlockSize(const ValueDecl *Kernel, LaunchShape &Shape) {
  for (const auto *Note :
       Kernel->getMostRecentDecl()->specific_attrs<AnnotateAttr>()) {
    if (Note->getAnnotation() != BlockSizeAnnotation)
      continue;
    Shape.GridX = 0;
    Shape.BlockX = Shape.BlockY = Shape.BlockZ = 1;
    std::array Axes = {&Shape.BlockX, &Shape.BlockY, &Shape.BlockZ};
    for (auto [Axis, Extent] : llvm::zip(Axes, Note->args()))
      *Axis = constantOf(Extent, Kernel->getASTContext()).value_or(0);
    return true;
  }
  return false;
}

/// A host compiler, and any other, lets a plain prototype stand for a kernel.
bool LaunchFinder::mayBeKernel(const ValueDecl *D) const {
  const auto *F = dyn_cast<FunctionDecl>(D);
  return F && (isKernel(F) ||
               (!F->hasBody() && F->getReturnType()->isVoidType() &&
                !F->isCXXClassMember() && !F->hasAttr<CUDADeviceAttr>() &&
                Unit.originOf(F->getLocation()) != Origin::Toolkit));
}

void LaunchFinder::add(const ValueDecl *Kernel, LaunchShape Shape) {
  applyBlockSize(Kernel, Shape);
  Launch Found{Unit.symbolOf(Kernel), std::move(Shape)};
  Location Where = std::exchange(Found.Shape.Where, {});
  if (Added.contains(serialize(Found)) ||
      !Added.insert(serialize(Found) + llvm::join(Condition, " ")).second)
    return;
  Found.Shape.Where = Where;
  Found.IsSupposed = !isKernel(Kernel) || Unit.Mode.HostOnly;
  Found.IfImported = Condition;
  // Another program of the tree may define a kernel of the same name.
  // A body that the parse skipped is a definition too.
  if (Kernel->isExternallyVisible() && !Kernel->getAsFunction()->isDefined() &&
      !llvm::is_contained(Into.ExternalKernels, Found.Kernel))
    Into.ExternalKernels.push_back(Found.Kernel);
  Into.Launches.push_back(std::move(Found));
}

void LaunchFinder::resolve(HostValues &Values, const CallExpr *Call,
                           const LaunchSyntax &Syntax,
                           const HostValues::Frame &In) {
  auto Only = [&](const Expr *E) -> std::optional<int64_t> {
    known::Candidates Candidates = Values.evaluate(E, In);
    return Candidates.size() == 1 ? known::numberAt(Candidates.front())
                                  : std::nullopt;
  };
  auto Extent = [](std::optional<int64_t> N, int64_t Most) -> unsigned {
    return N && *N > 0 && *N <= Most ? *N : 0;
  };
  constexpr int64_t MaxThreads = 1024, MaxGrid = 0x7fffffff;
  LaunchShape Shape;
  Shape.Where = Unit.Where.locate(Call->getBeginLoc());
  Shape.GridX = Extent(Only(Syntax.Grid), MaxGrid);
  for (const Expr *Argument : Syntax.Arguments)
    Shape.Arguments.push_back(Argument->getType()->isIntegralOrEnumerationType()
                                  ? Only(Argument)
                                  : std::nullopt);
  known::Candidates Blocks = Values.evaluate(Syntax.Block, In);
  for (const known::Value &Pointer : Values.evaluate(Syntax.Kernel, In)) {
    const auto *Mention =
        Pointer.empty() ? nullptr
                        : std::get_if<const Expr *>(&Pointer.begin()->second);
    if (!Mention || !mayBeKernel(namedBy(*Mention)))
      continue;
    Resolved.insert(*Mention);
    for (const known::Value &Block : Blocks) {
      int64_t Offset = Syntax.BlockOffset - 4, Threads = 1;
      for (unsigned *Axis : {&Shape.BlockX, &Shape.BlockY, &Shape.BlockZ}) {
        *Axis = Extent(known::numberAt(Block, Offset += 4), MaxThreads);
        Threads *= std::max(*Axis, 1U);
      }
      if (Threads <= MaxThreads)
        add(namedBy(*Mention), Shape);
    }
  }
}

/// Asking for a kernel's attributes or occupancy starts nothing.
bool LaunchFinder::isOnlyQueried(const Expr *Mention) const {
  const Stmt *User = Unit.Graph.parentOf(Mention);
  while (isa_and_nonnull<CastExpr, ParenExpr, UnaryOperator>(User))
    User = Unit.Graph.parentOf(User);
  const auto *Call = dyn_cast_or_null<CallExpr>(User);
  return Call && (calleeName(Call).starts_with("cudaFunc") ||
                  calleeName(Call).starts_with("cudaOccupancy"));
}

void LaunchFinder::run() {
  DeclSet Code = Unit.Followed;
  for (const ValueDecl *D : Code) {
    for (const CallExpr *Call : Unit.Graph[D].Calls) {
      std::optional<LaunchSyntax> Syntax = matchLaunch(Call);
      if (!Syntax)
        continue;
      for (const HostValues::Frame *In : Closed.framesOf(D))
        resolve(Closed, Call, *Syntax, *In);
      // Whether another file does name them is known only after the merge.
      Condition = Closed.takeAssumed();
      if (!Condition.empty())
        for (const HostValues::Frame *In : Open.framesOf(D))
          resolve(Open, Call, *Syntax, *In);
      Condition.clear();
    }
  }

  // Any other mention may be a launch, of any shape.
  Code.insert_range(Unit.HostCode);
  for (bool Queries : {false, true}) {
    for (const ValueDecl *D : Code) {
      for (const Use &U : Unit.Graph[D].Uses) {
        if (!U.IsEvaluated || !U.Mention || !mayBeKernel(U.Target) ||
            (!isKernel(U.Target) && Unit.Graph.isCallee(U.Mention)) ||
            Resolved.contains(U.Mention) || isOnlyQueried(U.Mention) != Queries)
          continue;
        std::string Symbol = Unit.symbolOf(U.Target);
        LaunchShape Any;
        if (Unit.Where.isUsers(U.Mention->getExprLoc()))
          Any.Where = Unit.Where.locate(U.Mention->getExprLoc());
        if (!Queries || llvm::none_of(Into.Launches, [&](const Launch &L) {
              return L.Kernel == Symbol;
            }))
          add(U.Target, Any);
      }
    }
  }

  // Whoever launches it gets its own block size, or may load it and choose one.
  for (const ValueDecl *Kernel : Unit.Kernels)
    if (LaunchShape Shape; applyBlockSize(Kernel, Shape) ||
                           (Unit.Mode.Standalone && !Into.Launches.empty()))
      Into.Launches.push_back({Unit.symbolOf(Kernel), Shape, true});
}

void findLaunches(ParsedUnit &Unit, HostSide &Into) {
  LaunchFinder(Unit, Into).run();
}

} // namespace cmem
