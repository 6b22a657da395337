//===- Runtime.cpp - The steps of a call of CUDA's runtime ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Calls.h"
#include "Frontend/Host/CudaApi.h"

using namespace clang;

namespace cmem::flow {

/// See CudaFunction::Effect.
static Term argumentOf(const CallExpr *Call, char Code, Terms &Values) {
  auto Given = [&](const Expr *E) { return E ? Values.of(E) : literal(0); };
  auto At = [&](unsigned Index) {
    return Given(Index < Call->getNumArgs() ? Call->getArg(Index) : nullptr);
  };
  // cudaLaunchConfig_t starts with two dim3 and a size_t.
  constexpr int64_t StreamInConfig = 32;
  switch (Code) {
  case '*':
    return load(At(0));
  case '+':
    return plus(At(0), At(3));
  case '?':
    return {};
  case 'c':
    return {Term::LoadStream, 0, "", {plus(At(0), literal(StreamInConfig))}};
  case 'k':
    return Given(argumentNamed(Call, "kind"));
  case 's':
    for (const Expr *Argument : Call->arguments())
      if (isStream(Argument->getType()))
        return Values.of(Argument);
    return literal(0);
  default:
    assert((llvm::isDigit(Code) || llvm::isUpper(Code)) && "an unknown letter");
    return llvm::isDigit(Code) ? At(Code - '0') : literal(Code - 'A');
  }
}

void addRuntimeCall(const CallExpr *Call, const Location &Where, Terms &Values,
                    std::vector<Step> &Into) {
  if (const auto *Chevrons = dyn_cast<CUDAKernelCallExpr>(Call)) {
    const CallExpr *Config = Chevrons->getConfig();
    Into.push_back(
        {Step::Launch,
         {Values.of(Call->getCallee()), Config && Config->getNumArgs() == 4
                                            ? Values.of(Config->getArg(3))
                                            : Term()},
         Where});
    for (const Expr *Argument : Call->arguments())
      Into.back().Arguments.push_back(
          Argument->getType()->isIntegralOrEnumerationType()
              ? Values.of(Argument)
              : Term());
    return;
  }

  const CudaFunction *Row = findRow(Call->getDirectCallee()->getName());
  if (!Row) {
    Into.push_back({Step::Unseen});
  } else if (!Row->Effects[0].Arguments) {
    for (const Expr *Argument : Call->arguments())
      if (const auto *Op =
              dyn_cast<UnaryOperator>(Argument->IgnoreParenCasts());
          Op && Op->getOpcode() == UO_AddrOf)
        Into.push_back({Step::Touch, {Values.of(Argument)}});
  }
  for (auto [What, Codes] :
       Row ? ArrayRef(Row->Effects) : ArrayRef<CudaFunction::Effect>()) {
    if (!Codes)
      continue;
    Step Added{What};
    for (char Code : StringRef(Codes))
      Added.Arguments.push_back(argumentOf(Call, Code, Values));
    if (!Added.isOnMemory())
      Added.Where = Where;
    // cudaFree(0) only starts the runtime.
    if (!Call->getDirectCallee()->getName().starts_with("cudaFree") ||
        Added.Arguments.empty() || Added.Arguments[0].What != Term::Literal ||
        What != Step::WaitForDevice)
      Into.push_back(std::move(Added));
  }
  // The order that matters is that of a run in which no call fails.
  if (Call->getType()->isEnumeralType())
    Into.push_back(
        {Step::Store, {Values.slotOf(Call), literal(0), literal(sizeof(int))}});
}

} // namespace cmem::flow
