//===- Unit.h - All that the checks know of one unit ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Plain values with no tie to a parse. The cache stores them, and shards and
/// the plugin write them.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_MODEL_UNIT_H
#define CMEM_MODEL_UNIT_H

#include "cmem/Model/DeviceCode.h"
#include "cmem/Model/Gap.h"
#include "cmem/Model/HostCode.h"

namespace cmem {

struct SourceFile {
  /// An empty digest says that there was no such file.
  std::string Path, Digest;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("path", Path);
    Field("digest", Digest);
  }
};

enum class Status : uint8_t { Analyzed, Partial, Failed };

inline ArrayRef<StringRef> enumNames(Status) {
  static constexpr StringRef Names[] = {"analyzed", "partial", "failed"};
  return Names;
}

/// A unit as the build and the preprocessor know it.
struct Compilation {
  std::string File;
  /// The CMake target that builds it, if known.
  std::string Library;
  /// "Release", in a tree that builds several configurations.
  std::string Configuration;
  BuildMode Mode;
  /// The user's files that it was made from.
  std::vector<SourceFile> Sources;
  /// The system headers that it read and that declare constants. They may lie
  /// in the project, and are then not left out.
  std::vector<std::string> LibraryHeaders;
  /// Sorted: the functions and variables that it uses and may not define.
  std::vector<std::string> Imports;
  /// Sorted: the identifiers of the functions that it defines for other files.
  std::vector<std::string> Defines;
  /// In built code that holds several: "(a.o)" or "[2]", to follow the file.
  std::string Part;

  bool isBuilt() const { return Mode.Input == InputKind::Built; }

  bool includes(StringRef Path) const {
    return llvm::any_of(Sources,
                        [&](const SourceFile &S) { return S.Path == Path; });
  }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("file", File);
    Field("library", Library);
    Field("configuration", Configuration);
    Field("mode", Mode);
    Field("sources", Sources);
    Field("libraryHeaders", LibraryHeaders);
    Field("imports", Imports);
    Field("defines", Defines);
    Field("part", Part);
  }
};

/// What is in a unit, on the host and for each of its targets.
struct UnitContents {
  std::vector<DevicePass> Passes;
  HostSide Host;
  std::vector<Gap> Gaps;
  /// Names whose definitions or uses in other units can change its reads.
  std::vector<std::string> Wanted;

  /// The first of the worst gaps that make it unsound, if it has any.
  const Gap *fault() const {
    for (Gap::Kind What : {Gap::Failed, Gap::MissingHeader, Gap::Partial})
      if (const Gap *Found = findGap(Gaps, What))
        return Found;
    return nullptr;
  }
  Status status() const {
    return !fault()                       ? Status::Analyzed
           : fault()->What == Gap::Failed ? Status::Failed
                                          : Status::Partial;
  }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("passes", Passes);
    Field("host", Host);
    Field("gaps", Gaps);
    Field("wanted", Wanted);
  }
};

// NOLINTNEXTLINE(misc-multiple-inheritance): both bases are plain data.
struct UnitSummary : Compilation, UnitContents {
  template <class Visitor> void fields(Visitor &&Field) {
    Compilation::fields(Field);
    UnitContents::fields(Field);
  }
};

/// A C or C++ file, which can fill a variable or launch a kernel, but defines
/// neither.
struct HostFileSummary {
  std::string File;
  std::vector<SourceFile> Sources;
  HostSide Host;
  std::vector<Gap> Gaps;

  /// The first gap that makes it unsound, if it has one.
  const Gap *fault() const {
    auto Found = llvm::find_if(Gaps, std::mem_fn(&Gap::isUnsound));
    return Found == Gaps.end() ? nullptr : &*Found;
  }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("file", File);
    Field("sources", Sources);
    Field("host", Host);
    Field("gaps", Gaps);
  }
};

} // namespace cmem

#endif // CMEM_MODEL_UNIT_H
