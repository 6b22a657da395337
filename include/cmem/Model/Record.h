//===- Record.h - A unit's scan and parse -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_MODEL_RECORD_H
#define CMEM_MODEL_RECORD_H

#include "cmem/Model/Codebase.h"

namespace cmem {

/// A look among the project's files for a header that was missing.
struct HeaderSearch {
  std::string Spelling, Includer;
  /// An include directory that has it; or else the file that it stands for.
  std::optional<std::string> Directory, File;

  auto result() const { return std::tie(Directory, File); }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("spelling", Spelling);
    Field("includer", Includer);
    Field("directory", Directory);
    Field("file", File);
  }
};

/// Lines of a user's file that no side of a unit compiles.
struct SkippedLines {
  std::string File;
  unsigned First = 0, Last = 0;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("file", File);
    Field("first", First);
    Field("last", Last);
  }
};

/// A system header that a unit could as well include before all else.
struct SharedHeader {
  std::string Name;
  /// Of the files that it brought in.
  uint64_t Bytes = 0;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("name", Name);
    Field("bytes", Bytes);
  }
};

/// In ScanResult::Exports: it may define any function.
inline constexpr StringRef AnyName = "*";

/// Stands for the name of an operator, a constructor or a destructor.
inline constexpr StringRef UnnamedFunction = "__device__";

/// What the preprocessor alone can tell of a unit.
struct ScanResult {
  /// All that there is to say if the unit is not parsed.
  UnitSummary Outline;
  /// It can have constants that the outline lacks.
  bool NeedsParse = false;
  /// The host sees other code than the last pass of the outline.
  bool HostDiffers = false;
  /// Some code may differ between the sides, if only where it cannot matter.
  bool TestsTarget = false;
  bool HasKernels = false;
  /// It looks variables up by name, through the driver API.
  bool LooksUp = false;
  /// Sorted: under -rdc, the functions that it may define for other units;
  /// otherwise its `__device__` variables.
  std::vector<std::string> Exports = {AnyName.str()};
  /// Signs of -rdc: device code launches a kernel, or calls these functions,
  /// which the unit only declares.
  bool LaunchesOnDevice = false;
  std::vector<std::string> DeviceImports;
  std::vector<SkippedLines> Skipped;
  /// The flags that find the headers that were missing.
  std::vector<std::string> InferredFlags;
  std::vector<HeaderSearch> Searches;
  /// The size of all that it includes: a guess at the time to parse it.
  uint64_t Weight = 0;
  std::vector<SharedHeader> Shareable;

  bool canBeParsed() const {
    return !Outline.fault() || Outline.fault()->What == Gap::MissingHeader;
  }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("outline", Outline);
    Field("needsParse", NeedsParse);
    Field("hostDiffers", HostDiffers);
    Field("hasKernels", HasKernels);
    Field("looksUp", LooksUp);
    Field("exports", Exports);
    Field("launchesOnDevice", LaunchesOnDevice);
    Field("deviceImports", DeviceImports);
    Field("skipped", Skipped);
    Field("inferredFlags", InferredFlags);
    Field("searches", Searches);
    Field("weight", Weight);
    Field("testsTarget", TestsTarget);
    Field("shareable", Shareable);
  }
};

struct UnitRecord {
  /// Its place among the units of the run.
  unsigned Index = 0;
  ScanResult Scan;
  /// Replaces the outline's contents.
  std::optional<UnitContents> Parsed;
  /// The checks of kernel parameters are on, and a parse has their facts.
  bool Parameters = false;
  /// In a summary: the same for the same compilation, whichever run made it.
  std::string Key;
  FlagsStamp Stamp;

  bool mustBeParsed() const {
    return Scan.canBeParsed() &&
           (Scan.NeedsParse || (Parameters && Scan.HasKernels));
  }
  /// It may launch or define something that another unit's reads depend on.
  bool mayMatter() const {
    return Scan.canBeParsed() &&
           (Scan.NeedsParse || Scan.HasKernels ||
            Scan.Outline.Mode.Relocatable || !Scan.Outline.Imports.empty());
  }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("index", Index);
    Field("scan", Scan);
    Field("parsed", Parsed);
    Field("parameters", Parameters);
    Field("key", Key);
    Field("stamp", Stamp);
  }
};

} // namespace cmem

#endif // CMEM_MODEL_RECORD_H
