//===- Apply.cpp - Applies and exports edits ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Fix/Apply.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Serialize.h"
#include "cmem/Support/Wording.h"
#include "cmem/Support/Writing.h"
#include "clang/Tooling/DiagnosticsYaml.h"
#include "llvm/Support/FileSystem.h"

using namespace clang::tooling;

namespace cmem {

namespace {

/// Reads each file once.
class Texts {
public:
  /// Empty if it cannot be read.
  StringRef of(StringRef Path) {
    auto [Found, IsNew] = Loaded.try_emplace(Path);
    if (IsNew)
      if (auto Buffer = llvm::expectedToOptional(readFile(Path)))
        Found->second = (*Buffer)->getBuffer();
    return Found->second;
  }
  /// In the file as it is stored, with any byte-order mark.
  unsigned offsetOf(const Location &Where) {
    StringRef Stored = of(Where.File), Text = withoutByteOrderMark(Stored);
    return Stored.size() - Text.size() +
           cmem::offsetOf(Text, Where.Line, Where.Column);
  }

private:
  llvm::StringMap<std::string> Loaded;
};

} // namespace

static Error addEdits(Texts &Files, const Finding &F,
                      llvm::StringMap<Replacements> &ByFile) {
  for (const Edit &E : F.Rewrite.Edits)
    if (Error Failure = ByFile[E.Where.File].add(
            {E.Where.File, Files.offsetOf(E.Where), E.Length, E.Text}))
      return Failure;
  return Error::success();
}

static bool isAsAnalyzed(const Codebase &Code, StringRef Path,
                         StringRef Contents) {
  std::string Now = digest(Contents);
  return llvm::all_of(Code.Units, [&](const UnitSummary &U) {
    return llvm::all_of(U.Sources, [&](const SourceFile &S) {
      return S.Path != Path || S.Digest == Now;
    });
  });
}

Expected<std::string> applyFixes(ArrayRef<Finding> Findings,
                                 const Codebase &Code) {
  Texts Files;
  llvm::StringMap<Replacements> ByFile;
  size_t Moved = 0, Hidden = 0, Marked = 0;
  for (const Finding &F : Findings) {
    Moved += F.Rewrite.makes(Fix::MoveToGlobal) ? F.Rewrite.Variables : 0;
    Hidden += F.Rewrite.makes(Fix::GenericLoad);
    Marked += F.Rewrite.makes(Fix::GridConstant);
    if (Error Failure = addEdits(Files, F, ByFile))
      return Failure;
  }

  std::map<std::string, std::string> Fixed;
  for (const auto &[Path, Edits] : ByFile) {
    if (!isAsAnalyzed(Code, Path, Files.of(Path)))
      return makeError(quote(displayPath(Path)) +
                       " changed during the run, so nothing was fixed");
    if (Error Failure = applyAllReplacements(Files.of(Path), Edits)
                            .moveInto(Fixed[Path.str()]))
      return Failure;
  }
  if (Error Failure = rewriteFiles(Fixed))
    return makeError(toString(std::move(Failure)) + ", so nothing was fixed");
  if (Fixed.empty())
    return "no finding has a fix, so no file was changed";
  SmallVector<std::string, 2> Done;
  if (Moved)
    Done.push_back("moved " + counted(Moved, "variable") + " to global memory");
  if (Hidden)
    Done.push_back("gave " + counted(Hidden, "variable") + " a generic load");
  if (Marked)
    Done.push_back("made " + counted(Marked, "parameter") +
                   " __grid_constant__");
  return listed(Done) + ", in " + counted(Fixed.size(), "file");
}

Error exportFixes(ArrayRef<Finding> Findings, const Codebase &Code,
                  StringRef Path) {
  Texts Files;
  constexpr Diagnostic::Level Levels[] = {
      Diagnostic::Remark, Diagnostic::Warning, Diagnostic::Error};
  auto MessageAt = [&](const Location &Where, StringRef Text) {
    DiagnosticMessage Message(validText(Text));
    Message.FilePath = Where.File;
    Message.FileOffset = Files.offsetOf(Where);
    return Message;
  };
  TranslationUnitDiagnostics All{Code.Units.front().File};
  for (const Finding &F : Findings) {
    Diagnostic &D = All.Diagnostics.emplace_back(
        F.Check, Levels[size_t(F.Level)], workingDirectory());
    D.Message = MessageAt(F.Where, F.Message);
    if (Error Failure = addEdits(Files, F, D.Message.Fix))
      return Failure;
    for (const Note &N : F.allNotes())
      D.Notes.push_back(MessageAt(N.Where, N.Message));
  }
  std::string Yaml;
  llvm::raw_string_ostream Stream(Yaml);
  llvm::yaml::Output Writer(Stream);
  Writer << All;
  return writeFile(Path, Yaml);
}

} // namespace cmem
