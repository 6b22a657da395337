//===- Apply.cpp - Applies and exports edits ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Fix/Apply.h"
#include "Report/Facts.h"
#include "clang/Tooling/DiagnosticsYaml.h"
#include "llvm/Support/FileSystem.h"

using namespace clang::tooling;

namespace cmem {

static Error addEdits(const Report &R, const Finding &F,
                      llvm::StringMap<Replacements> &ByFile) {
  for (const Edit &E : F.Fix)
    if (Error Failure = ByFile[E.Where.File].add(
            {E.Where.File, unsigned(R.Text.fileOffset(E.Where)), E.Length,
             E.Text}))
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

Error applyFixes(const Report &R, raw_ostream &Log) {
  llvm::StringMap<Replacements> ByFile;
  size_t Moved = 0;
  for (const Finding &F : R.Findings) {
    Moved += F.IsMoved;
    if (Error Failure = addEdits(R, F, ByFile))
      return Failure;
  }

  std::map<std::string, std::string> Fixed;
  for (const auto &[Path, Edits] : ByFile) {
    auto Before = readFile(Path);
    if (!Before)
      return Before.takeError();
    if (!isAsAnalyzed(R.Code, Path, (*Before)->getBuffer()))
      return makeError(quote(displayPath(Path)) +
                       " changed during the run, so nothing was fixed");
    if (!llvm::sys::fs::can_write(Path))
      return makeError(quote(displayPath(Path)) +
                       " is read-only, so nothing was fixed");
    if (Error Failure = applyAllReplacements((*Before)->getBuffer(), Edits)
                            .moveInto(Fixed[Path.str()]))
      return Failure;
  }
  for (const auto &[Path, Contents] : Fixed)
    if (Error Failure = writeFile(Path, Contents))
      return Failure;
  Log << "cmem-tidy: moved " << counted(Moved, "variable")
      << " to global memory, in " << counted(Fixed.size(), "file") << "\n";
  return Error::success();
}

Error exportFixes(const Report &R, StringRef Path) {
  constexpr Diagnostic::Level Levels[] = {
      Diagnostic::Remark, Diagnostic::Warning, Diagnostic::Error};
  auto MessageAt = [&](const Location &Where, StringRef Text) {
    DiagnosticMessage Message(validText(Text));
    Message.FilePath = Where.File;
    Message.FileOffset = R.Text.fileOffset(Where);
    return Message;
  };
  TranslationUnitDiagnostics All{R.Code.Units.front().File};
  for (const Finding &F : R.Findings) {
    Diagnostic &D = All.Diagnostics.emplace_back(
        F.Check, Levels[size_t(F.Level)], workingDirectory());
    D.Message = MessageAt(F.Where, F.Message);
    if (Error Failure = addEdits(R, F, D.Message.Fix))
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
