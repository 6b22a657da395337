//===- Outputs.cpp - What a run writes and says ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Outputs.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Fix/Apply.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "cmem/Support/Writing.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <map>

using namespace llvm;

namespace cmem {

Error checkOutputs(const Invocation &Request, ArrayRef<std::string> Inputs) {
  std::vector<std::string> Outputs = {Request.WriteBaseline,
                                      Request.WriteSummary,
                                      Request.ExportFixes},
                           Taken;
  append_range(Outputs, make_second_range(Request.Outputs));
  for (const std::string &Given : Outputs) {
    if (Given.empty() || Given == "-" ||
        (sys::fs::exists(Given) && !sys::fs::is_regular_file(Given)))
      continue;
    std::string Path = canonicalPath(Given);
    if (is_contained(Taken, Path))
      return makeError(quote(Given) + " is named for two outputs");
    Taken.push_back(Path);
    if (!sys::fs::exists(Path))
      continue;
    auto IsSame = [&](const std::string &Input) {
      return Input == Path ||
             (sys::path::filename(Input) == sys::path::filename(Given) &&
              sys::fs::equivalent(Input, Path));
    };
    bool IsSource = kindOfFile(Path) != FileKind::Other ||
                    is_contained({"CMakeLists.txt", "Makefile", ".clang-tidy"},
                                 sys::path::filename(Path));
    if (IsSource || any_of(Inputs, IsSame))
      return makeError("will not write over " + quote(Given) + ", which is " +
                       (IsSource ? "a source file" : "an input of this run"));
  }
  return Error::success();
}

static void reportGaps(const Report &R, RunResult &Into) {
  bool AnyUnit = false, AnyOther = false, AnyDiffers = false;
  for (const auto &[G, Line] : describeFaults(R))
    Into.Messages.push_back(
        {G->Fails ? Message::Failure : Message::Warning, Line});
  for (const ReportedGap &G : R.Gaps) {
    if (G.Fails && !G.Unit)
      Into.Messages.push_back({Message::Failure, describeGap(G, R)});
    (G.Unit ? AnyUnit : G.failsAlways() ? AnyDiffers : AnyOther) |= G.Fails;
  }
  if (!AnyUnit && !AnyOther && !AnyDiffers)
    return;
  Into.Status = NotAnalyzed;
  Into.Messages.push_back(
      {Message::Note,
       AnyDiffers ? "unless its flags changed after the build, the computed "
                    "size is wrong; name the built file to see its own"
       : AnyOther
           ? "--strict fails on each gap that no baseline records; close "
             "it, or accept it with --write-baseline"
           : "fix the code or its flags (--extra-arg), or accept the gap "
             "with --exclude, --allow-incomplete or a baseline"});
}

Error deliver(const Report &R, const Invocation &Request, RunResult &Into) {
  for (const std::string &Warning : R.Warnings)
    Into.Messages.push_back({Message::Warning, Warning});
  if (any_of(R.Findings,
             [](const Finding &F) { return F.Level == Severity::Error; }))
    Into.Status = HasErrors;
  reportGaps(R, Into);

  if (!Request.Explained.empty())
    if (Error Failure =
            explainVariable(R, Request.Explained, Request.ColorsOutput)
                .moveInto(Into.Output))
      return Failure;
  if (Request.ShowsDiff)
    Into.Output += unifiedDiff(R);
  for (const auto &[How, Path] : Request.Outputs) {
    if (Path == "-" && (Request.ShowsDiff || !Request.Explained.empty()))
      continue;
    std::string Text;
    raw_string_ostream Stream(Text);
    Stream.enable_colors(Path == "-" ? Request.ColorsOutput
                                     : Request.ColorsFiles);
    How->Write(R, Stream);
    if (Path == "-")
      Into.Output += Text;
    else if (Error Failure = writeFile(Path, Text))
      return Failure;
  }
  if (!Request.ExportFixes.empty())
    if (Error Failure = exportFixes(R.Findings, R.Code, Request.ExportFixes))
      return Failure;
  if (!Request.Fixes)
    return Error::success();
  Expected<std::string> Done = applyFixes(R.Findings, R.Code);
  if (!Done)
    return Done.takeError();
  Into.Messages.push_back({Message::Plain, *Done});
  std::vector<std::string> Unpaid;
  for (const Finding &F : R.Findings)
    if (F.Rewrite.makes(Fix::MoveToGlobal) && F.Read &&
        F.Read->Table.Level == Impact::Low &&
        !is_contained(Unpaid, quote(F.Subject)))
      Unpaid.push_back(quote(F.Subject));
  if (!Unpaid.empty())
    Into.Messages.push_back(
        {Message::Note, "moving " + listed(Unpaid, Unpaid.size()) +
                            " is unlikely to pay; with the option '" +
                            keyOf(&CheckOptions::ReadImpact).second +
                            ": medium', --fix leaves tables of low impact"});
  return Error::success();
}

} // namespace cmem
