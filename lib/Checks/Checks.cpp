//===- Checks.cpp - The registry of checks --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Context.h"

namespace cmem {

ArrayRef<CheckInfo> allChecks() {
  using O = CheckOptions;
  static constexpr OptionInfo OfBudget[] = {
      {"Limit", &O::Limit, 1, UINT32_MAX},
      {"WarnPercent", &O::WarnPercent, 0, 100}};
  static const OptionInfo OfParameter[] = {
      {"MinImpact", &O::ParameterImpact, 0, 2, enumNames(Impact())},
      {"MinWays", &O::ParameterWays, 2, 32}};
  static const OptionInfo OfRead[] = {
      {"MinImpact", &O::ReadImpact, 0, 2, enumNames(Impact())},
      {"MinWays", &O::ReadWays, 2, 32}};
  static constexpr OptionInfo OfDuplicate[] = {
      {"MinBytes", &O::MinWastedBytes, 0, O::Unlimited}};
  static constexpr OptionInfo OfCopy[] = {
      {"MinBytes", &O::MinCopiedBytes, LeastCopiedBytes, UINT32_MAX}};
  static constexpr OptionInfo OfUnused[] = {
      {"MinBytes", &O::MinUnusedBytes, 0, O::Unlimited}};
  static constexpr OptionInfo OfTotal[] = {
      {"MaxTotal", &O::MaxTotal, 0, O::Unlimited}};
  static const CheckInfo Checks[] = {
      {"cmem-budget",
       "A translation unit or a device link exceeds the constant bank",
       "All constants of a translation unit, or of a device link, share 64 KB. "
       "Move the largest to global memory.",
       checkBudget, CheckInfo::Constants, OfBudget},
      {"cmem-device-write", "Device code stores to constant memory",
       "The store is lost, or traps. Declare the variable __device__, or "
       "upload the value from the host.",
       checkDeviceWrite},
      {"cmem-divergent-parameter",
       "A warp reads several addresses of a by-value kernel parameter",
       "Parameters are in constant memory, which serialises such a read. Pass "
       "a pointer to global memory.",
       checkDivergentParameter, CheckInfo::Parameters, OfParameter},
      {"cmem-divergent-read",
       "A warp reads several addresses of constant memory at once",
       "Constant memory broadcasts one address at a time, so the read is "
       "serialised. Move the table to global memory; --fix does.",
       checkDivergentRead, CheckInfo::Constants, OfRead},
      {"cmem-duplicate",
       "A link has a variable more than once, or lacks its definition",
       "Each copy takes room in the bank. Define the variable in one "
       "translation unit, and declare it extern in the others.",
       checkDuplicate, CheckInfo::AllUnits, OfDuplicate},
      {"cmem-host-access",
       "Host code uses a constant as if it were the device's",
       "The host has only a stand-in for the variable. Use cudaMemcpyToSymbol "
       "or cudaMemcpyFromSymbol.",
       checkHostAccess},
      {"cmem-parameter-copy",
       "Every thread copies a by-value kernel parameter to its stack",
       "The copy takes local memory and time. Declare the parameter const "
       "__grid_constant__.",
       checkParameterCopy, CheckInfo::Parameters, OfCopy},
      {"cmem-parameter-size", "A kernel's parameters exceed their limit",
       "The kernel does not compile. Pass a pointer to global memory in place "
       "of the largest parameter.",
       checkParameterSize, CheckInfo::Parameters},
      {"cmem-symbol-call",
       "A copy to or from a symbol has a wrong symbol, size or offset",
       "The copy fails, or the kernel gets other bytes than were meant. Pass "
       "the variable itself, and a count in bytes.",
       checkSymbolCall},
      {"cmem-total", "All translation units together exceed one constant bank",
       "One device link of these translation units would overflow. Move the "
       "largest variables to global memory.",
       checkTotal, CheckInfo::AllUnits, OfTotal},
      {"cmem-unfilled", "Kernels read a constant that nothing fills",
       "The kernels read zeros. Upload the variable in each translation unit "
       "that has a copy of it, or give it an initialiser.",
       checkUnfilled},
      {"cmem-uniform-walk",
       "A loop walks a table uniformly, and may thrash the constant cache",
       "Warps that drift apart evict each other's cache lines. Time the kernel "
       "with the table in global memory.",
       checkUniformWalk},
      {"cmem-unused", "A constant takes room, and no device code reads it",
       "The bank has 64 KB for all constants. Remove the variable, or keep it "
       "out of the translation units that do not read it.",
       checkUnused, CheckInfo::Constants, OfUnused},
      {"cmem-upload-order",
       "A kernel may read a constant before, or while, it is uploaded",
       "All calls, streams and threads share one copy of a symbol. Pass the "
       "data as a kernel parameter, or order the upload and the launch.",
       checkUploadOrder},
  };
  return Checks;
}

const CheckInfo *findCheck(StringRef Name) {
  const CheckInfo *Found = llvm::find_if(
      allChecks(), [&](const CheckInfo &C) { return C.Name == Name; });
  return Found == allChecks().end() ? nullptr : Found;
}

StringRef nameOf(void (*Run)(CheckContext &)) {
  const CheckInfo *Found = llvm::find_if(
      allChecks(), [&](const CheckInfo &C) { return C.Run == Run; });
  assert(Found != allChecks().end() && "each check has a row");
  return Found->Name;
}

static auto identity(const Finding &F) {
  return std::tie(F.Where, F.Check, F.Message);
}

void sortFindings(std::vector<Finding> &Findings) {
  llvm::stable_sort(Findings, [](const Finding &A, const Finding &B) {
    return identity(A) < identity(B);
  });
}

std::vector<Finding> runChecks(const Linked &Link, const Banks &Laid,
                               ArrayRef<CheckOptions> Options) {
  CheckContext Context(Link, Laid, Options);
  std::vector<Finding> Found;
  for (const CheckInfo &Check : allChecks()) {
    auto IsOn = [&](unsigned Unit) {
      return Options[Unit].Enabled.contains(Check.Name);
    };
    if (llvm::any_of(llvm::seq<unsigned>(Options.size()), IsOn))
      Check.Run(Context);
    for (Finding &F : std::exchange(Context.Findings, {})) {
      F.Check = Check.Name;
      if (std::stable_partition(F.Units.begin(), F.Units.end(), IsOn) !=
          F.Units.begin())
        Found.push_back(std::move(F));
    }
  }
  sortFindings(Found);

  // Each unit that includes a header repeats its findings.
  std::vector<Finding> Distinct;
  for (Finding &F : Found) {
    if (Distinct.empty() || identity(Distinct.back()) != identity(F)) {
      Distinct.push_back(std::move(F));
      continue;
    }
    llvm::append_range(Distinct.back().Units, F.Units);
    llvm::append_range(Distinct.back().Kernels, F.Kernels);
  }
  return Distinct;
}

} // namespace cmem
