//===- UnitAnalysis.cpp - The work that all checks of one unit share ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "UnitAnalysis.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Driver/Evaluate.h"
#include "cmem/Store/SummaryFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cmem {

static Error storeSummary(SummaryFile File, const UnitRecord &Record,
                          StringRef Directory) {
  File.Run = Record.Key;
  File.UnitCount = 1;
  File.Units = {Record};
  File.Build.KnowsRdc = true;
  const UnitSummary &Unit = Record.Scan.Outline;
  if (Unit.Mode.Relocatable)
    File.Build.Links.push_back(
        {UnnamedLink.str(), "", {0}, false, Unit.Mode.LinkTimeOptimized});
  if (std::error_code Failure = sys::fs::create_directories(Directory))
    return makeError("cannot create " + Directory + ": " + Failure.message());
  return writeSummary(File, (Directory + "/" + sys::path::filename(Unit.File) +
                             "." + File.Run + ".json")
                                .str());
}

bool UnitAnalysis::finish(clang::ASTContext &AST) {
  if (!Code.Units.empty())
    return false;
  SummaryFile File;
  UnitRecord Record = Parse.finish(AST, Options.needsParameters(), File.Inputs);
  if (!Options.SummaryDirectory.empty())
    if (Error Failure = storeSummary(File, Record, Options.SummaryDirectory))
      Problems.push_back(toString(std::move(Failure)));

  Code.Units.push_back({Record.Scan.Outline, *Record.Parsed});
  Code.Build.KnowsRdc = true;
  Code.Build.Gaps = {
      {Gap::OtherUnits, {}, "clang-tidy sees one unit at a time"}};
  Code.Build.Around.LeftOut =
      sourcesIn(sys::path::parent_path(Code.Units.front().File));
  Evaluation How{{Options}, {}, Record.Scan.LooksUp};
  if (Error Failure = evaluate(Code, How).moveInto(Result))
    Problems.push_back(toString(std::move(Failure)));
  return true;
}

} // namespace cmem
