//===- OtherInputs.cpp - Built code, OpenCL and IR, when named ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DeviceLinks.h"
#include "ProjectLoader.h"
#include "cmem/Binary/Binary.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace cmem {

/// As for nvcc 13.
constexpr unsigned DefaultArch = 75;

InputKind inputKindOf(StringRef Path) {
  if (sys::fs::is_directory(Path))
    return InputKind::Cuda;
  StringRef Language = languageOf(Path);
  if (Language == "OpenCL")
    return InputKind::OpenCL;
  if (Language == "LLVM IR")
    return InputKind::Ir;
  return Language == "built code" || Language == "PTX" ||
                 (kindOfFile(Path) == FileKind::Other && isBuiltCode(Path))
             ? InputKind::Built
             : InputKind::Cuda;
}

Unit builtUnit(UnitSummary Contents) {
  Unit U{Contents.File, Contents.File, workingDirectory()};
  U.Command.Mode = Contents.Mode;
  U.Built = std::make_shared<const UnitSummary>(std::move(Contents));
  return U;
}

/// An archive's relocatable members always go into one link together.
void ProjectLoader::addBuiltCode(const std::string &Path) {
  Result.BuildFiles.push_back(Path);
  Expected<BuiltFile> File = readBuiltCode(Path);
  UnitSummary Blank{{Path}};
  Blank.Mode.Input = InputKind::Built;
  if (!File)
    Blank.Gaps = {gapAt(Gap::Failed, {}, toString(File.takeError()))};
  if (Blank.fault() || File->Units.empty()) {
    Result.Units.push_back(builtUnit(std::move(Blank)));
    return;
  }
  DeviceLink Link{displayPath(Path)};
  Link.TakesHostCode = true;
  for (UnitSummary &Each : File->Units) {
    if (Each.Mode.Relocatable)
      Link.Units.push_back(Result.Units.size());
    Result.Units.push_back(builtUnit(std::move(Each)));
  }
  Result.Build.Gaps.push_back(
      {Gap::BuiltCode,
       {Path},
       "the reads in " + displayPath(Path) +
           " were not analysed, since it is built code"});
  std::vector<DeviceLink> &Links = Result.Build.Links;
  if (!Links.empty() && Links.front().Name == UnnamedLink)
    append_range(Links.front().Units, Link.Units);
  else if (Link.Units.size() > 1)
    Links.push_back(std::move(Link));
}

/// Of what follows `--`, OpenCL takes macros, directories and its own options.
static std::vector<std::string> openCLFlags(const Flags &Command,
                                            ArrayRef<std::string> Arguments) {
  std::vector<std::string> Kept;
  for (ArrayRef<std::string> Rest = Command.Parser; !Rest.empty();) {
    StringRef Flag = Rest.consume_front();
    if (is_contained(
            {"-I", "-isystem", "-iquote", "-idirafter", "-include", "-imacros"},
            Flag))
      append_values(Kept, Flag.str(), Rest.consume_front());
    else if ((Flag.starts_with("-D") || Flag.starts_with("-U")) &&
             !Flag.starts_with("-D__cmem_"))
      Kept.push_back(Flag.str());
  }
  copy_if(Arguments, std::back_inserter(Kept), [](StringRef Flag) {
    return Flag.starts_with("-cl-") && !Flag.starts_with("-cl-nv-") &&
           // These change no address, and Clang's front end lacks them.
           Flag != "-cl-denorms-are-zero" && Flag != "-cl-no-subgroup-ifp";
  });
  return Kept;
}

Error ProjectLoader::addProgram(InputKind Kind, const std::string &File,
                                std::vector<std::string> Companions) {
  std::vector<std::string> Arguments =
      Request.Arguments.value_or(std::vector<std::string>());
  if (Request.Adjust)
    Request.Adjust(File, Arguments);
  Expected<Flags> Given =
      parseFlags(Arguments, workingDirectory(), Compiler::Clang);
  if (!Given)
    return Given.takeError();
  Unit &U = Result.Units.emplace_back(Unit{File, File, workingDirectory()});
  U.Companions = std::move(Companions);
  U.Command.Mode.Input = Kind;
  if (Kind == InputKind::OpenCL)
    U.Command.Parser = openCLFlags(*Given, Arguments);
  U.IsTargetAssumed = Given->Targets.empty();
  U.Command.Targets =
      U.IsTargetAssumed ? std::vector{Target{DefaultArch}} : Given->Targets;
  // The driver assembles it, and refuses an overflow.
  for (Target &For : U.Command.Targets)
    For.IsAssembled = true;
  return Error::success();
}

Error ProjectLoader::addOtherInputs() {
  if (Result.Units.empty()) {
    Result.Build.KnowsRdc = true;
    if (auto Given = expectedToOptional(
            parseFlags(Request.Arguments.value_or(std::vector<std::string>()),
                       workingDirectory(), Compiler::Nvcc));
        Given && Given->Mode.Relocatable)
      Result.Build.Links.push_back({UnnamedLink.str()});
  }
  erase_if(OtherInputs, [&](const auto &Each) {
    const std::string &Path = Each.first;
    bool IsExcluded = cantFail(matchesGlob(Request.Excluded, Path));
    if (IsExcluded)
      addGap(Result.Build.Gaps,
             {Gap::Excluded, {Path}, displayPath(Path) + " is excluded"});
    return IsExcluded;
  });
  if (OtherInputs.empty() && Result.Units.empty())
    return makeError("nothing to analyse: --exclude leaves out every unit");
  if (!Result.Database.empty() && !Result.Focus.empty())
    append_range(Result.Focus, make_first_range(OtherInputs));
  auto PathsOf = [&](InputKind Kind) {
    std::vector<std::string> Found;
    for (const auto &[Path, Own] : OtherInputs)
      if (Own == Kind)
        Found.push_back(Path);
    return Found;
  };
  for (const std::string &Path : PathsOf(InputKind::Built))
    addBuiltCode(Path);
  erase_if(Result.Build.Links,
           [](const DeviceLink &L) { return L.Units.empty(); });

  for (const std::string &Path : PathsOf(InputKind::Ir)) {
    std::vector<std::string> Others = PathsOf(InputKind::Ir);
    erase(Others, Path);
    if (Error Failure = addProgram(InputKind::Ir, Path, std::move(Others)))
      return Failure;
  }
  auto IsHeader = [](StringRef Path) {
    return kindOfFile(Path) == FileKind::Header;
  };
  for (const std::string &Path : PathsOf(InputKind::OpenCL)) {
    std::vector<std::string> Sources = PathsOf(InputKind::OpenCL);
    if (Request.SeparatesPrograms)
      erase_if(Sources,
               [&](StringRef Each) { return Each != Path && !IsHeader(Each); });
    if (!IsHeader(Path) && Path == *find_if_not(Sources, IsHeader))
      if (Error Failure =
              addProgram(InputKind::OpenCL, Path, std::move(Sources)))
        return Failure;
  }

  if (all_of(Result.Units, [](const Unit &U) {
        return U.Built && U.Built->Passes.empty() && !U.Built->fault();
      }))
    return makeError("nothing to analyse: there is no device code in " +
                     listed(map_to_vector(OtherInputs, [](const auto &Each) {
                       return quote(displayPath(Each.first));
                     })));
  return Error::success();
}

} // namespace cmem
