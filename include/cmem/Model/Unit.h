//===- Unit.h - All that the checks know of one unit ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Plain values with no tie to a parse. The cache stores them, shards and the
/// plugin write them, and everything after the front end reads only them.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_MODEL_UNIT_H
#define CMEM_MODEL_UNIT_H

#include "cmem/Model/DeviceCode.h"
#include "cmem/Model/HostCode.h"

namespace cmem {

/// `__constant__`, or a variable's name, in code that was not analysed.
struct UnseenName {
  std::string Name;
  Location Where;

  bool operator==(const UnseenName &Other) const {
    return Where == Other.Where;
  }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("name", Name);
    Field("where", Where);
  }
};

struct SourceFile {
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

struct UnitSummary {
  std::string File;
  /// The CMake target that builds it, if known.
  std::string Library;
  BuildMode Mode;
  Status State = Status::Analyzed;
  std::string Reason;
  std::vector<DevicePass> Passes;
  HostSide Host;
  std::vector<UnseenName> Unseen;
  /// The user's files that it was made from.
  std::vector<SourceFile> Sources;
  /// Include directories that had to be guessed.
  std::vector<std::string> InferredIncludes;
  /// Names whose definitions or uses in other units can change its reads.
  std::vector<std::string> Wanted;

  /// Keeps the first reason of the worst state.
  void degrade(Status To, const Twine &Why) {
    if (To > State)
      Reason = Why.str();
    State = std::max(State, To);
  }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("file", File);
    Field("library", Library);
    Field("mode", Mode);
    Field("status", State);
    Field("reason", Reason);
    Field("passes", Passes);
    Field("host", Host);
    Field("unseen", Unseen);
    Field("sources", Sources);
    Field("inferredIncludes", InferredIncludes);
    Field("wanted", Wanted);
  }
};

} // namespace cmem

#endif // CMEM_MODEL_UNIT_H
