//===- Coverage.cpp - Source that should have been analysed, and was not --===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Coverage.h"
#include "Frontend/Scan/Qualifiers.h"
#include "Frontend/Scan/RawTokens.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Support/Files.h"

namespace cmem {

static bool definesKernel(StringRef Text) {
  bool Found = false, InHead = false;
  if (Text.contains("__global__"))
    forEachRawToken(Text, [&](const RawToken &T) {
      Found |= InHead && T.Text == "{";
      InHead = T.Directive.empty() &&
               (T.Text == "__global__" || (InHead && T.Text != ";"));
    });
  return Found;
}

static void examine(const std::string &Path, FileKind Kind,
                    std::vector<Gap> &Gaps) {
  auto Buffer = readFile(Path);
  if (!Buffer)
    return Gaps.push_back({Gap::Unread, {Path}, toString(Buffer.takeError())});
  StringRef Text = withoutByteOrderMark((*Buffer)->getBuffer());
  std::vector<std::string> Defined;
  bool Defines = false;
  for (Qualifier &Q : findQualifiers(Text)) {
    Q.Where.File = Path;
    if (!Q.String.empty()) {
      Gaps.push_back(*gapInString(Q.String, Q.Where));
    } else if (!Q.IsExtern && !Q.IsInMacro) {
      llvm::append_range(Defined, Q.Names);
      Defines = true;
    }
  }
  if (Kind == FileKind::Header ? !Defines : !Defines && !definesKernel(Text))
    return;
  Gaps.push_back(
      {Gap::Unread,
       {Path},
       displayPath(Path) + (Kind == FileKind::Header
                                ? " has __constant__, and no unit includes it"
                                : " has CUDA code, and is not compiled as "
                                  "CUDA; '-x cu' does that"),
       llvm::join(Defined, ", ")});
}

std::vector<std::string> addUncoveredFiles(BuildDescription &Build,
                                           ArrayRef<std::string> Files) {
  const Surroundings &Around = Build.Around;
  std::vector<std::string> Unlisted;
  for (const std::string &Path : Files) {
    FileKind Kind = kindOfFile(Path);
    if (Kind > FileKind::Header ||
        llvm::none_of(Around.Covered,
                      [&](StringRef Place) { return isWithin(Path, Place); }) ||
        llvm::expectedToOptional(matchesGlob(Around.Exempt, Path))
            .value_or(false))
      continue;
    if (Kind != FileKind::Cuda) {
      examine(Path, Kind, Build.Gaps);
      continue;
    }
    Unlisted.push_back(Path);
    addGap(Build.Gaps,
           {Gap::Unlisted, {Path}, "no unit compiles " + displayPath(Path)});
  }
  return Unlisted;
}

} // namespace cmem
