//===- Usage.cpp - Flags that contradict each other, or do nothing --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Usage.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/CommandLine.h"

namespace cl = llvm::cl;

namespace cmem {

static const cl::Option *findOption(StringRef Name) {
  const cl::Option *Found = cl::getRegisteredOptions().lookup(Name);
  return Found && Found->getOptionHiddenFlag() == cl::NotHidden ? Found
                                                                : nullptr;
}

static bool isGiven(StringRef Name) {
  assert(findOption(Name) && "no such flag");
  return findOption(Name)->getNumOccurrences();
}

static std::string spelled(StringRef Name) {
  return ((Name.size() == 1 ? "-" : "--") + Name).str();
}

Error checkCombination(const Invocation &Request) {
  if (Request.Shard - 1 >= Request.Shards)
    return makeError("--shard takes I/N, with I from 1 to N");
  if (isGiven("shard") && Request.WriteSummary.empty() && Request.Shards > 1)
    return makeError(
        "--shard needs --write-summary FILE: only --merge can judge the whole");
  if (Request.Merges &&
      (Request.Input.Paths.empty() || Request.Input.Arguments ||
       Request.ParsesAll || !Request.WriteSummary.empty() ||
       !Request.WriteClangDatabase.empty()))
    return makeError(
        "--merge takes summaries, and neither parses nor writes another");
  if (Request.Merges && Request.Verifies)
    return makeError("give --verify where the build is, not with --merge");
  for (StringRef Flag :
       Request.Input.Arguments.value_or(std::vector<std::string>())) {
    StringRef Name = Flag.split('=').first.ltrim('-');
    // Compilers have flags of these names too.
    if (Flag.starts_with("-") && Name.size() > 1 && findOption(Name) &&
        !llvm::is_contained(
            {"cuda-path", "config", "link", "profile", "verbose"}, Name))
      return makeError(quote(Flag) +
                       " is an option of cmem-tidy, and must come before '--'");
  }
  if (Request.Only && (Request.Input.Paths.empty() || Request.Merges))
    return makeError("--only needs the paths to analyse");
  if (Request.Only &&
      (!Request.WriteBaseline.empty() || !Request.WriteSummary.empty()))
    return makeError("--only cannot write a baseline or a summary, which stand "
                     "for the whole project");
  if (Request.ShowsDiff && (Request.Fixes || !Request.Explained.empty()))
    return makeError(
        "--diff only prints a diff: leave out --fix and --explain");
  if (Request.MaxGrowth && Request.Baseline.empty() && Request.Since.empty())
    return makeError("--max-growth needs --baseline or --since");
  if (isGiven("since") && Request.Since.empty())
    return makeError("--since needs a git revision");
  if (!Request.Since.empty() &&
      (!Request.Baseline.empty() || !Request.WriteBaseline.empty()))
    return makeError(
        "--since stands for a baseline: give it or a baseline, not both");
  if (!Request.Since.empty() && Request.Merges)
    return makeError("--since analyses the revision's source, which --merge "
                     "cannot; use a baseline");
  if (!Request.Baseline.empty() && !Request.WriteBaseline.empty())
    return makeError("give --baseline or --write-baseline, not both");
  if (Request.Configuration.IsStrict && Request.AllowsIncomplete)
    return makeError("give --strict or --allow-incomplete, not both");
  return Error::success();
}

std::vector<std::string> findIdleFlags(const Invocation &Request) {
  std::vector<std::string> Warnings;
  auto Idle = [&](bool Holds, StringRef Names, const Twine &When) {
    for (StringRef Name : llvm::split(Names, ' '))
      if (Holds && isGiven(Name))
        Warnings.push_back((spelled(Name) + " has no effect " + When).str());
  };
  constexpr StringRef OfReports =
      "format o report fix diff explain export-fixes baseline write-baseline "
      "max-growth "
      "since max-total strict allow-incomplete warnings-as-errors "
      "header-filter "
      "exclude-header-filter line-filter parse-all profile";
  bool Translates = !Request.WriteClangDatabase.empty();
  Idle(Translates, OfReports, "with --write-clang-database");
  Idle(Translates, "write-summary shard link checks",
       "with --write-clang-database");
  Idle(!Translates && !Request.WriteSummary.empty(), OfReports,
       "with --write-summary; give it to --merge");
  Idle(Translates || !Request.WriteSummary.empty(), "verify",
       "where no report is made");
  Idle(llvm::none_of(
           Request.Input.Paths,
           [](StringRef Path) { return Path.ends_with_insensitive(".cl"); }),
       "separate", "without OpenCL files");
  Idle(Request.WriteSummary.empty() && !Translates, "shard",
       "without --write-summary");
  Idle(Request.Merges && !Request.Input.namesBuild(), "exclude cuda-path",
       "with --merge; give it where the summaries are written");
  Idle((Request.ShowsDiff || !Request.Explained.empty()) && !isGiven("o"),
       "format", "with --diff or --explain, unless -o names a file");
  Idle(isGiven("no-cache"), "cache-dir cache-size", "with --no-cache");
  Idle(Request.Verbosity == Detail::Quiet, "verbose", "with --quiet");
  for (StringRef Mode : {"list-checks", "dump-config"})
    Idle(isGiven(Mode),
         "format o report fix diff explain export-fixes baseline "
         "write-baseline write-summary write-clang-database",
         "with " + spelled(Mode));

  // A shell makes these of a variable that is not set.
  for (StringRef Name :
       llvm::split("p build-log cuda-path config config-file line-filter "
                   "warnings-as-errors explain "
                   "export-fixes write-summary write-clang-database baseline "
                   "write-baseline cache-dir",
                   ' '))
    Idle(static_cast<const cl::opt<std::string> *>(findOption(Name))->empty(),
         Name, "with an empty value");
  return Warnings;
}

} // namespace cmem
