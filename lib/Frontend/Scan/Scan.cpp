//===- Scan.cpp - What the preprocessor alone can tell --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Preprocesses a unit for each side and target that can differ, and from the
/// tokens decides whether it needs a parse, and how many.
///
//===----------------------------------------------------------------------===//

#include "DirectiveScan.h"
#include "Qualifiers.h"
#include "RawTokens.h"
#include "cmem/Build/Macros.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"

namespace cmem {

/// Headers that are looked for, one after another, for one unit.
constexpr unsigned MaxInferredDirectories = 256;

/// Reads cuRAND's one table off its header: `__constant__ double NAME[] =
/// {...}` under two linkages. Nothing if the header has another form.
static std::optional<Variable> readCurandTable(StringRef Text, StringRef Path,
                                               const Unit &U) {
  std::vector<StringRef> Words;
  forEachRawToken(Text, [&](const RawToken &T) {
    if (T.Directive.empty())
      Words.push_back(T.Text);
  });
  constexpr size_t Header = 8;
  auto First = llvm::find(Words, "__constant__");
  if (llvm::count(Words, "__constant__") != 2 || Words.end() - First < 17 ||
      First[-1] != "inline" || First[Header - 1] != "static" ||
      First[Header] != "__constant__" || First[Header + 1] != "double")
    return std::nullopt;
  auto Begin = First + 2 * Header - 1, End = std::find(Begin, Words.end(), "}");
  bool IsInline = U.Command.Mode.Relocatable &&
                  llvm::none_of(U.Command.Parser, [](StringRef Flag) {
                    return Flag.starts_with("-std=") &&
                           (Flag.ends_with("11") || Flag.ends_with("14"));
                  });
  StringRef Name = First[IsInline ? 2 : Header + 2];
  Variable Table;
  Table.Name = Table.Identifier = Name;
  Table.Symbol =
      IsInline ? Name.str() : ("_ZL" + Twine(Name.size()) + Name).str();
  Table.Where = placeIn(Text, Name);
  Table.Where.File = Path;
  Table.Alignment = sizeof(double);
  Table.Bytes =
      sizeof(double) * (std::count(Begin, End, ",") + (End[-1] != ","));
  Table.Link = IsInline ? Linkage::Weak : Linkage::Local;
  Table.Form.IsInitialized = true;
  Table.From = Origin::Toolkit;
  return Table;
}

namespace {

class Scanner {
public:
  Scanner(Session::Impl &Shared, const Unit &U) : Shared(Shared), U(U) {}
  ScanResult run(const HeaderFinder &Headers);

private:
  bool isReadable();
  DirectiveScan scanWithInference(const HeaderFinder &Headers);
  void infer(ArrayRef<std::string> Flags, Gap Why);
  void addMissing(const DirectiveScan &Run);
  bool mayDifferByTarget() const;
  void dividePasses(const DirectiveScan &Newest);
  void testDoubts(const DirectiveScan &Newest);
  void describeFiles();
  void fail(Gap Why) { Result.Outline.Gaps.push_back(std::move(Why)); }

  Session::Impl &Shared;
  Unit U;
  ScanResult Result;
  UnitTokens Tokens;
};

} // namespace

bool Scanner::isReadable() {
  std::string Name = quote(displayPath(U.File));
  auto Buffer = Shared.Files->getBufferForFile(U.Spelling);
  if (!U.Problem.empty())
    fail({Gap::Failed, {}, U.Problem, "command"});
  else if (!Buffer)
    fail({Gap::Failed,
          {},
          "cannot read " + Name + ": " + Buffer.getError().message(),
          "unreadable"});
  else if ((*Buffer)->getBuffer().contains('\0'))
    fail({Gap::Failed,
          {},
          Name + " is a binary or UTF-16 file, not source text",
          "binary"});
  return !Result.Outline.fault();
}

void Scanner::infer(ArrayRef<std::string> Flags, Gap Why) {
  llvm::append_range(U.Command.Parser, Flags);
  llvm::append_range(Result.InferredFlags, Flags);
  Result.Outline.Gaps.push_back(std::move(Why));
}

DirectiveScan Scanner::scanWithInference(const HeaderFinder &Headers) {
  bool IsCuda11 =
      !U.Kit.isAtLeast(12, 0) || U.Command.Mode.Rules != Compiler::Nvcc;
  bool HasViews = false;
  bool HasStandard = llvm::any_of(U.Command.Parser, [](StringRef Flag) {
    return Flag.starts_with("-std=");
  });
  for (unsigned Tries = 0;; ++Tries) {
    Tokens = UnitTokens();
    std::optional<HeaderSearch> Found;
    DirectiveScan Run = scanDirectives(
        Shared, U, &U.Command.Targets.back(), Tokens,
        [&](StringRef Spelling, StringRef Includer) {
          if (Found || Tries >= MaxInferredDirectories ||
              llvm::any_of(Result.Searches, [&](const HeaderSearch &Earlier) {
                return Earlier.Spelling == Spelling;
              }))
            return false;
          const HeaderSearch &Search = Result.Searches.emplace_back(
              Headers.find(Spelling, Includer, U.File, U.Kit.Root));
          if (Search.Directory || Search.File)
            Found = Search;
          return Found.has_value();
        });
    if (Found && Found->Directory) {
      // A folder of portability headers must not hide the system's.
      infer({("-D" + InferredMark).str(), "-idirafter", *Found->Directory},
            {Gap::AssumedHeaders,
             {*Found->Directory},
             "headers are in " + displayPath(*Found->Directory)});
    } else if (Found) {
      infer(("-D" + AliasPrefix + llvm::toHex(Found->Spelling) + "=" +
             llvm::toHex(*Found->File))
                .str(),
            {Gap::AssumedHeaders,
             {},
             quote(Found->Spelling) + " means " + displayPath(*Found->File),
             Found->Spelling});
    } else if (Tokens.UsesCuda11 && !Tokens.DeclaresTexture &&
               !std::exchange(IsCuda11, true)) {
      infer({"-include", "cmem_cuda11.h"},
            {Gap::AssumedToolkit,
             {},
             "the code is for CUDA 11, so what later toolkits dropped was read "
             "as it was there",
             "11"});
    } else if (Tokens.UsesCxx20 && !std::exchange(HasStandard, true)) {
      infer({"-std=gnu++20"},
            {Gap::AssumedFlags, {}, "the code is C++20", "-std"});
    } else if (Tokens.UsesViews && !Tokens.DeclaresViews &&
               llvm::any_of(
                   Run.Skipped,
                   [](const Gap &Missing) {
                     return StringRef(Missing.Subject).contains("opencv2/");
                   }) &&
               !std::exchange(HasViews, true)) {
      // The header's own gap says that the unit is partial.
      for (const char *Flag : {"-include", "cmem_opencv.h"}) {
        U.Command.Parser.emplace_back(Flag);
        Result.InferredFlags.emplace_back(Flag);
      }
    } else {
      return Run;
    }
  }
}

void Scanner::addMissing(const DirectiveScan &Run) {
  std::vector<Gap> &Gaps = Result.Outline.Gaps;
  for (const Gap &Missing : Run.Skipped)
    if (llvm::none_of(
            Gaps, [&](const Gap &G) { return G.Subject == Missing.Subject; }))
      Gaps.push_back(Missing);
}

bool Scanner::mayDifferByTarget() const {
  return llvm::any_of(U.Command.Parser,
                      [](StringRef Flag) {
                        return Flag.consume_front("-D") &&
                               !Flag.starts_with(ShownPrefix) &&
                               !Flag.starts_with(HiddenPrefix) &&
                               mayTestTarget(Flag);
                      }) ||
         llvm::any_of(Tokens.Files, [](const auto &File) {
           return File.second.IsExpanded && File.second.Traits.MayTestTarget;
         });
}

/// Targets for which the tokens come out alike share a pass.
void Scanner::dividePasses(const DirectiveScan &Newest) {
  Result.TestsTarget = mayDifferByTarget();
  Result.Shareable = Newest.Shareable;
  auto ScanFor = [&](const Target *For) {
    if (!Result.TestsTarget || For == &U.Command.Targets.back())
      return Newest;
    DirectiveScan Run = scanDirectives(Shared, U, For, Tokens);
    addMissing(Run);
    if (Run.Failure)
      addGap(Result.Outline.Gaps, *Run.Failure);
    llvm::erase_if(Result.Shareable, [&](const SharedHeader &Own) {
      return llvm::none_of(Run.Shareable,
                           [&](const auto &H) { return H.Name == Own.Name; });
    });
    return Run;
  };

  std::vector<DevicePass> &Passes = Result.Outline.Passes;
  std::vector<std::string> Kinds;
  for (const Target &For : U.Command.Targets) {
    std::string Own = ScanFor(&For).AllCode;
    size_t Kind = llvm::find(Kinds, Own) - Kinds.begin();
    if (Kind == Kinds.size()) {
      Kinds.push_back(Own);
      Passes.emplace_back();
    }
    Passes[Kind].Targets.push_back(For);
  }
  // The last pass lends its host code, and the newest target may not be in it.
  Result.HostDiffers = ScanFor(nullptr).HostCode != Newest.HostCode ||
                       Kinds.back() != Newest.AllCode;
}

/// A guess matters if either end of what is possible gives other tokens.
void Scanner::testDoubts(const DirectiveScan &Newest) {
  for (const std::string &Flag : U.Command.Dropped)
    addGap(Result.Outline.Gaps,
           {Gap::AssumedFlags,
            {},
            quote(Flag) + " has no effect; it is not understood, and could "
                          "change a macro or a layout",
            Flag});
  for (const MacroDoubt &Doubt : U.Command.Doubts) {
    const auto *Tester = llvm::find_if(Tokens.Files, [&](const auto &File) {
      return File.second.IsExpanded &&
             llvm::any_of(Doubt.Words, [&](StringRef Word) {
               return File.second.Text.contains(Word);
             });
    });
    auto Differs = [&](ArrayRef<std::string> Flags) {
      Unit Other = U;
      llvm::append_range(Other.Command.Parser, Flags);
      UnitTokens Unused;
      return !Flags.empty() &&
             scanDirectives(Shared, Other, &U.Command.Targets.back(), Unused)
                     .AllCode != Newest.AllCode;
    };
    if (Tester == Tokens.Files.end() ||
        (!Differs(Doubt.Least) && !Differs(Doubt.Most)))
      continue;
    std::string Path = Shared.realPathOf(Tester->first);
    addGap(Result.Outline.Gaps,
           {Gap::AssumedMacro,
            {Path},
            displayPath(Path) + " depends on " + Doubt.Unknown,
            Doubt.Unknown});
  }
}

void Scanner::describeFiles() {
  for (const auto &[Name, File] : Tokens.Files) {
    Result.Weight += File.Text.size();
    if (File.From == Origin::User)
      Result.Outline.Sources.push_back(
          {Shared.realPathOf(Name), Shared.Dialect->digestOf(Name).str()});
    if (File.From == Origin::Library && File.Text.contains("constant"))
      Result.Outline.LibraryHeaders.push_back(Shared.realPathOf(Name));
    if (!File.Traits.DeclaresConstant)
      continue;
    std::optional<Variable> Table;
    if (StringRef(Name).ends_with("/curand_poisson.h"))
      Table = readCurandTable(File.Text, Shared.realPathOf(Name), U);
    // One target may include it, and another not.
    Result.NeedsParse |=
        !Table || Tokens.NamesPoisson || Result.Outline.Passes.size() > 1;
    for (DevicePass &Pass : Result.Outline.Passes)
      if (Table)
        Pass.Variables = {*Table};
  }
}

ScanResult Scanner::run(const HeaderFinder &Headers) {
  UnitSummary &Outline = Result.Outline;
  static_cast<Compilation &>(Outline) = U.describe();
  Result.Exports.clear();
  if (!isReadable())
    return Result;

  DirectiveScan Newest = scanWithInference(Headers);
  if (StringRef(Newest.MissingHeader).starts_with("hip/"))
    Newest.Failure->Message += "; HIP is not supported";
  if (llvm::is_contained({"ctype.h", "climits", "cmath", "cstdlib"},
                         Newest.MissingHeader))
    Newest.Failure = {Gap::Failed,
                      {},
                      "the C and C++ headers of the host compiler are missing; "
                      "install them with g++ (apt), gcc-c++ (dnf) or gxx "
                      "(conda), or name a compiler that has them with -ccbin",
                      "host headers"};
  addMissing(Newest);
  if (Newest.Failure)
    fail(*Newest.Failure);
  else
    dividePasses(Newest);
  if (U.IsOfUnknownLanguage && !Tokens.HasConstant && !Tokens.HasKernel &&
      !Tokens.HasDeviceCode)
    fail(gapAt(Gap::Failed, {},
               "neither its name nor its text says that it is CUDA C++; give "
               "'-x cu' if it is"));
  if (!Result.canBeParsed())
    Outline.Passes.clear();
  describeFiles();
  if (!Result.canBeParsed())
    return Result;

  Result.Skipped = Tokens.Skipped.finish(Outline.Gaps);
  llvm::append_range(Outline.Gaps, Tokens.Strays);
  // Clang puts plain const tables in the bank.
  Result.NeedsParse |= Tokens.HasConstant || Tokens.NamesSymbolByString ||
                       U.Command.Mode.Rules == Compiler::Clang;
  if (Result.NeedsParse)
    testDoubts(Newest);
  // With a kernel and without -rdc, a unit can wait until another wants one of
  // its variables.
  Result.NeedsParse |= Tokens.UserUsesSymbol || Tokens.HasVariableToCheck ||
                       (!Tokens.DeviceVariables.empty() &&
                        (U.Command.Mode.Relocatable || !Tokens.HasKernel));
  // The toolkit's own text is not expanded, and CUB has all its kernels.
  Result.HasKernels =
      Tokens.HasKernel || llvm::any_of(Tokens.Files, [](const auto &File) {
        return File.second.From == Origin::Toolkit &&
               StringRef(File.first).contains("/cub/");
      });
  Result.LooksUp = Tokens.LooksUp;
  auto Sorted = [](const llvm::StringSet<> &Names) {
    std::vector<std::string> List(Names.keys().begin(), Names.keys().end());
    llvm::sort(List);
    return List;
  };
  Outline.Imports = Sorted(Tokens.Imports);
  Outline.Defines = Sorted(Tokens.Exports);
  Result.LaunchesOnDevice = Tokens.LaunchesOnDevice;
  Result.DeviceImports = Sorted(Tokens.DeviceImports);
  if (U.Command.Mode.Relocatable && Tokens.HasDeviceCode) {
    Tokens.Exports.insert(UnnamedFunction);
    Result.Exports = Sorted(Tokens.Exports);
  } else {
    Result.Exports = Sorted(Tokens.DeviceVariables);
  }
  return Result;
}

ScanResult Session::scan(const Unit &U, const HeaderFinder &Headers) {
  return Scanner(*Self, U).run(Headers);
}

} // namespace cmem
