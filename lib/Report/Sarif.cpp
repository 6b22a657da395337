//===- Sarif.cpp - SARIF 2.1.0 --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Formats.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Checks/Checks.h"
#include "cmem/Config.h"

using llvm::json::Array;
using llvm::json::Object;

namespace cmem {

static std::string percentEncoded(StringRef Path) {
  std::string Uri;
  for (char C : Path)
    Uri += llvm::isAlnum(C) || StringRef("/-._~").contains(C)
               ? std::string(1, C)
               : "%" + llvm::toHex(StringRef(&C, 1));
  return Uri;
}

static Object artifact(StringRef File) {
  std::string Path = checkoutPath(File);
  if (StringRef(Path).starts_with("/"))
    return Object{{"uri", "file://" + percentEncoded(Path)}};
  return Object{{"uri", percentEncoded(Path)}, {"uriBaseId", "SRCROOT"}};
}

/// Brackets can make a link in SARIF's plain text, and braces a placeholder.
static Object message(StringRef Text) {
  std::string Escaped;
  for (char C : validText(Text)) {
    if (C == '[' || C == ']' || C == '\\')
      Escaped += '\\';
    Escaped.append(C == '{' || C == '}' ? 2 : 1, C);
  }
  return Object{{"text", Escaped}};
}

static Object region(const Report &R, const Location &Where, unsigned Bytes) {
  return Object{{"startLine", std::max(Where.Line, 1U)},
                {"startColumn", R.Text.characterColumn(Where)},
                {"endColumn", R.Text.characterColumn({Where.File, Where.Line,
                                                      Where.Column + Bytes})}};
}

static Object location(const Report &R, const Location &Where,
                       StringRef Message = "") {
  // GitHub refuses a location without a place.
  Location Shown =
      Where.File.empty() ? Location{R.Code.Units.front().File, 1, 1} : Where;
  Shown.Column = std::max(Shown.Column, 1U);
  Object Result{{"physicalLocation",
                 Object{{"artifactLocation", artifact(Shown.File)},
                        {"region", region(R, Shown, R.Text.extent(Shown))}}}};
  if (!Message.empty())
    Result["message"] = message(Message);
  return Result;
}

static Object fixOf(const Report &R, const Finding &F) {
  std::map<std::string, Array> ByFile;
  for (const Edit &E : F.Rewrite.Edits)
    ByFile[E.Where.File].push_back(
        Object{{"deletedRegion", region(R, E.Where, E.Length)},
               {"insertedContent", Object{{"text", jsonText(E.Text)}}}});
  Array Changes;
  for (auto &[File, Replacements] : ByFile)
    Changes.push_back(Object{{"artifactLocation", artifact(File)},
                             {"replacements", std::move(Replacements)}});
  return Object{{"description", message(F.Rewrite.Title)},
                {"artifactChanges", std::move(Changes)}};
}

static Object resultOf(const Report &R, const Finding &F,
                       const std::string &Fingerprint) {
  std::string Text = F.Message;
  for (const Note &N : F.Advice)
    Text += "\n" + N.Message;
  Object Result{
      {"ruleId", F.Check},
      {"ruleIndex", findCheck(F.Check) - allChecks().begin()},
      {"level", F.Level == Severity::Remark ? "note" : enumName(F.Level)},
      {"message", message(Text)},
      {"locations", Array{location(R, F.Where)}},
      {"partialFingerprints", Object{{"cmemTidy/v1", Fingerprint}}}};
  Array Related, Steps;
  for (const Note &N : F.allNotes()) {
    Object Place =
        location(R, N.Where.File.empty() ? F.Where : N.Where, N.Message);
    Place["id"] = Related.size();
    Related.push_back(std::move(Place));
  }
  Result["relatedLocations"] = std::move(Related);
  // The notes lead back from the read, and a flow leads to it. The last ones
  // are about the read itself.
  ArrayRef<Note> Causes = F.Notes;
  while (Causes.size() > 1 && Causes.back().Where == F.Where)
    Causes.consume_back();
  for (const Note &N : llvm::reverse(Causes))
    Steps.push_back(Object{
        {"location",
         location(R, N.Where.File.empty() ? F.Where : N.Where, N.Message)}});
  Steps.push_back(Object{{"location", location(R, F.Where, F.Message)}});
  if (F.Read)
    Result["codeFlows"] = Array{Object{
        {"threadFlows", Array{Object{{"locations", std::move(Steps)}}}}}};
  if (F.Read)
    Result["properties"] = Object{{"impact", enumName(F.Read->Table.Level)}};
  if (!F.Rewrite.Edits.empty())
    Result["fixes"] = Array{fixOf(R, F)};
  return Result;
}

void writeSarif(const Report &R, raw_ostream &Out) {
  Array Rules, Results, Notifications;
  for (const CheckInfo &Check : allChecks())
    Rules.push_back(Object{
        {"id", Check.Name},
        {"shortDescription", message(Check.Description)},
        {"fullDescription", message((Check.Description + ".").str())},
        {"help",
         message((Check.Help + " To suppress a finding, put // NOLINT(" +
                  Check.Name + ") on its line. See docs/checks/" + Check.Name +
                  ".md in cmem-tidy's manual.")
                     .str())},
        {"defaultConfiguration", Object{{"enabled", Check.isDefault()}}}});
  std::vector<std::string> Fingerprints = fingerprints(R);
  for (auto [F, Fingerprint] : llvm::zip(R.Findings, Fingerprints))
    Results.push_back(resultOf(R, F, Fingerprint));
  bool IsComplete = true;
  for (const ReportedGap *G : leadingGaps(R)) {
    IsComplete &= !G->Fails;
    Object Notification{{"level", G->Fails  ? "error"
                                  : G->Unit ? "warning"
                                            : "note"},
                        {"message", message(describeGap(*G, R))},
                        {"properties", Object{{"kind", enumName(G->What)}}}};
    if (Location Where = placeOf(*G, R); !Where.File.empty())
      Notification["locations"] = Array{location(R, Where)};
    Notifications.push_back(std::move(Notification));
  }

  std::string Root = percentEncoded(
      StringRef(checkoutOf(R.Code.Units.front().File)).rtrim('/'));
  Object Run{{"tool", Object{{"driver", Object{{"name", "cmem-tidy"},
                                               {"version", config::Version},
                                               {"rules", std::move(Rules)}}}}},
             {"originalUriBaseIds",
              Object{{"SRCROOT", Object{{"uri", "file://" + Root + "/"}}}}},
             {"columnKind", "unicodeCodePoints"},
             {"invocations", Array{Object{{"executionSuccessful", IsComplete},
                                          {"toolExecutionNotifications",
                                           std::move(Notifications)}}}},
             {"results", std::move(Results)}};
  Out << printJson(Object{{"$schema",
                           "https://docs.oasis-open.org/sarif/sarif/v2.1.0/"
                           "errata01/os/schemas/sarif-schema-2.1.0.json"},
                          {"version", "2.1.0"},
                          {"runs", Array{std::move(Run)}}},
                   2)
      << "\n";
}

} // namespace cmem
