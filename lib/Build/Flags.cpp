//===- Flags.cpp - What a compile command means here ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Build/Flags.h"
#include "HostFlags.h"
#include "OptionsFiles.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace cmem {
namespace {

/// What to do with an option that takes a value.
enum class Action : uint8_t {
  Skip,
  Macro,
  SearchPath,
  PreInclude,
  Standard,
  Language,
  Output,
  HostOptions,
  PreprocessorOption,
  HostCompiler,
  Optimization,
  Machine,
  AssemblerOptions,
  Architecture,
  FurtherArchitecture,
  Code,
  GenerateCode,
  Relocatable,
  DeviceOptimization,
  FastCompile,
  DefaultStream,
  TemplateDepth,
  CudaPath,
  LibraryPath,
  Library,
  LinkerOptions,
};

struct ValueOption {
  /// Separated by spaces. For the parser's options, the first is Clang's.
  StringRef Spellings;
  Action What;
};

constexpr ValueOption ValueOptions[] = {
    {"-D --define-macro", Action::Macro},
    {"-U --undefine-macro", Action::Macro},
    {"-I --include-path --include-directory", Action::SearchPath},
    {"-isystem --system-include", Action::SearchPath},
    {"-iquote", Action::SearchPath},
    {"-idirafter", Action::SearchPath},
    {"--sysroot= --sysroot -isysroot", Action::SearchPath},
    {"--gcc-toolchain= --gcc-toolchain", Action::SearchPath},
    {"--gcc-install-dir= --gcc-install-dir", Action::SearchPath},
    {"-include --pre-include --include", Action::PreInclude},
    {"-imacros", Action::PreInclude},
    {"-std --std", Action::Standard},
    {"-x --x", Action::Language},
    {"-o --output-file", Action::Output},
    {"-Xcompiler --compiler-options", Action::HostOptions},
    {"-Xpreprocessor", Action::PreprocessorOption},
    {"-ccbin --compiler-bindir", Action::HostCompiler},
    {"--optimize", Action::Optimization},
    {"-m --machine", Action::Machine},
    {"-Xptxas --ptxas-options -Xcuda-ptxas", Action::AssemblerOptions},
    {"-arch --gpu-architecture", Action::Architecture},
    {"--cuda-gpu-arch --offload-arch", Action::FurtherArchitecture},
    {"-code --gpu-code", Action::Code},
    {"-gencode --generate-code", Action::GenerateCode},
    {"-rdc --relocatable-device-code", Action::Relocatable},
    {"-dopt --dopt", Action::DeviceOptimization},
    {"-Ofc --Ofast-compile", Action::FastCompile},
    {"-default-stream --default-stream", Action::DefaultStream},
    {"-ftemplate-depth --ftemplate-depth", Action::TemplateDepth},
    {"--cuda-path", Action::CudaPath},
    {"-L --library-path", Action::LibraryPath},
    {"-l --library", Action::Library},
    {"-Xnvlink --nvlink-options", Action::LinkerOptions},
    // Their values could be taken for options or inputs.
    {"-Xcudafe -Xcicc -Xfatbin --fatbin-options -Xlinker --linker-options "
     "-Xarchive --archive-options -Xclang -mllvm "
     "-Xarch_host -Xcuda-fatbinary -odir "
     "--output-directory -keep-dir --keep-dir -MF -MT -MQ --dependency-output "
     "--dependency-target-name -run-args "
     "--run-args -target -include-pch -resource-dir",
     Action::Skip},
};

constexpr StringRef SwitchesLikeLibraries[] = {"-lib", "-link", "-lineinfo",
                                               "-lto", "-ltoir"};

class FlagReader {
public:
  FlagReader(StringRef Directory, Compiler Rules) : Directory(Directory) {
    Result.Mode.Rules = Rules;
  }
  /// \p ForHost is set for what nvcc hands to the host compiler.
  Error read(ArrayRef<std::string> Unexpanded, bool ForHost);
  Flags finish();

private:
  void readSwitch(StringRef Flag, bool ForHost);
  Error readValue(const ValueOption &Option, StringRef Value, bool ForHost);
  /// Keeps what \p Read adds apart, since nvcc puts it before its own flags.
  Error asHostFlags(function_ref<Error()> Read) {
    std::swap(Result.Parser, HostParser);
    Error Failure = Read();
    std::swap(Result.Parser, HostParser);
    return Failure;
  }
  void addPath(StringRef Option, StringRef Path);
  Error addTarget(StringRef Name, bool IsAssembled);

  StringRef Directory;
  Flags Result;
  /// The -arch of an -arch and -code pair.
  std::vector<std::string> Architectures;
  std::vector<std::string> HostParser, ForPreprocessor;
  std::optional<bool> CodeIsAssembled;
  bool DeviceDebug = false, DeviceOptimized = false, HostDebug = false;
  bool Optimized = false, OnlyPtx = false, PerThreadStream = false,
       SaysLto = false;
};

} // namespace

static const ValueOption *findOption(StringRef Name) {
  const ValueOption *Found = llvm::find_if(ValueOptions, [&](const auto &O) {
    return llvm::is_contained(llvm::split(O.Spellings, ' '), Name);
  });
  return Found == std::end(ValueOptions) ? nullptr : Found;
}

/// CMake quotes a path in an options file, and nvcc leaves that to a shell.
static StringRef unquote(StringRef Text) { return Text.trim('"'); }

Error FlagReader::addTarget(StringRef Name, bool IsAssembled) {
  if (llvm::is_contained({"native", "all", "all-major"}, Name)) {
    Result.TargetSet = Name;
    return Error::success();
  }
  auto [Kind, Rest] = Name.split('_');
  Target T;
  constexpr unsigned MaxArch = 9999;
  if (!llvm::is_contained({"sm", "compute", "lto"}, Kind) ||
      Rest.consumeInteger(10, T.Arch) || T.Arch > MaxArch ||
      !llvm::all_of(Rest, llvm::isLower))
    return makeError(quote(Name) + " is not a CUDA architecture");
  T.Suffix = Rest;
  T.IsAssembled = IsAssembled;
  Result.Mode.LinkTimeOptimized |= Kind == "lto";
  for (Target &Known : Result.Targets) {
    if (Known.name() == T.name()) {
      Known.IsAssembled |= IsAssembled;
      return Error::success();
    }
  }
  Result.Targets.push_back(T);
  return Error::success();
}

void FlagReader::addPath(StringRef Option, StringRef Path) {
  std::string Absolute = absolutePath(unquote(Path), Directory);
  if (Option.ends_with("="))
    Result.Parser.push_back(Option.str() + Absolute);
  else
    llvm::append_values(Result.Parser, Option.str(), Absolute);
}

Error FlagReader::readValue(const ValueOption &Option, StringRef Value,
                            bool ForHost) {
  StringRef Name = Option.Spellings.split(' ').first;
  // No other compiler splits a value at its commas.
  bool IsList = Result.Mode.Rules == Compiler::Nvcc && !ForHost;
  std::vector<std::string> Items =
      IsList ? splitList(Value) : std::vector{Value.str()};
  switch (Option.What) {
  case Action::Skip:
    break;
  case Action::Macro:
    // nvcc would split inside parentheses too, which nobody means.
    for (auto [Index, Item] : llvm::enumerate(Items)) {
      if (Index && llvm::count(Result.Parser.back(), '(') >
                       llvm::count(Result.Parser.back(), ')'))
        Result.Parser.back() += "," + Item;
      else
        Result.Parser.push_back(Name.str() + Item);
    }
    break;
  case Action::SearchPath:
    for (const std::string &Item : Items)
      addPath(Name, Item);
    break;
  case Action::PreInclude:
    // The name is looked up on the include path if it is not a file here.
    for (const std::string &Item : Items)
      llvm::append_values(Result.Parser, Name.str(), unquote(Item).str());
    break;
  case Action::Standard:
    Result.Parser.push_back(("-std=" + Value).str());
    break;
  case Action::Language:
    Result.Language = Value;
    break;
  case Action::Output:
    Result.Output = Value;
    break;
  case Action::HostOptions:
    if (!ForHost)
      return asHostFlags([&] {
        return read(splitCommand(llvm::join(splitList(unquote(Value)), " ")),
                    true);
      });
    break;
  case Action::PreprocessorOption:
    ForPreprocessor.push_back(Value.str());
    break;
  case Action::HostCompiler:
    Result.HostCompiler = unquote(Value);
    break;
  case Action::Optimization:
    readSwitch(("-O" + Value).str(), ForHost);
    break;
  case Action::Machine:
    readHostSwitch(("-m" + Value).str(), Result);
    break;
  case Action::AssemblerOptions:
    for (StringRef Item : splitCommand(llvm::join(splitList(Value), " ")))
      Result.Mode.Sorted |= Item == "-g" || Item == "--device-debug";
    break;
  case Action::Architecture:
  case Action::FurtherArchitecture:
    Result.ImpliesCuda |= Value.contains("sm_") || Value.contains("compute_");
    // nvcc takes the last, and Clang all.
    if (Option.What == Action::Architecture)
      Architectures.clear();
    llvm::append_range(Architectures, splitList(unquote(Value)));
    break;
  case Action::Code:
    Result.Mode.AlsoAssembled |= Value.contains("sm_");
    CodeIsAssembled = CodeIsAssembled.value_or(false) || Value.contains("sm_");
    Result.Mode.LinkTimeOptimized |= Value.contains("lto_");
    break;
  case Action::GenerateCode: {
    Result.ImpliesCuda = true;
    Result.Mode.AlsoAssembled |= Value.contains("sm_");
    StringRef Arch = unquote(Value).split("arch=").second.split(',').first;
    Result.Mode.LinkTimeOptimized |= Value.contains("lto_");
    return addTarget(Arch.empty() ? Value : unquote(Arch),
                     Value.contains("sm_") || Value.contains("lto_"));
  }
  case Action::Relocatable:
    if (Value != "true" && Value != "false")
      return makeError("-rdc takes 'true' or 'false', not " + quote(Value));
    Result.Mode.Relocatable = Value == "true";
    Result.SettlesRdc = true;
    break;
  case Action::DeviceOptimization:
    DeviceOptimized = Value == "on";
    break;
  case Action::FastCompile:
    Result.Mode.Sorted |= Value != "0";
    Result.Mode.FastCompileLevel = Value == "0"     ? FastCompile::Off
                                   : Value == "max" ? FastCompile::Most
                                                    : FastCompile::Some;
    break;
  case Action::DefaultStream:
    PerThreadStream = Value == "per-thread";
    break;
  case Action::TemplateDepth:
    Result.Parser.push_back(("-ftemplate-depth=" + Value).str());
    break;
  case Action::CudaPath:
    Result.CudaPath = absolutePath(Value, Directory);
    break;
  case Action::LibraryPath:
    for (const std::string &Item : ForHost ? std::vector<std::string>() : Items)
      Result.LibraryPath.push_back(canonicalPath(unquote(Item), Directory));
    break;
  case Action::Library:
    if (!ForHost)
      llvm::append_range(Result.Libraries, Items);
    break;
  case Action::LinkerOptions: {
    // nvlink is given these before all else.
    Expected<Flags> Own = parseFlags(splitCommand(llvm::join(Items, " ")),
                                     Directory, Compiler::Nvcc);
    if (!Own)
      return Own.takeError();
    for (auto List : {&Flags::Inputs, &Flags::LibraryPath, &Flags::Libraries})
      (Result.*List)
          .insert((Result.*List).begin(), (*Own.*List).begin(),
                  (*Own.*List).end());
    break;
  }
  }
  return Error::success();
}

void FlagReader::readSwitch(StringRef Flag, bool ForHost) {
  auto Is = [&](StringRef Spellings) {
    return llvm::is_contained(llvm::split(Spellings, ' '), Flag);
  };
  BuildMode &Mode = Result.Mode;
  readHostSwitch(Flag, Result);
  Result.MakesLibrary |= Is("-shared --shared -lib --lib");
  if (ForHost)
    return;
  Result.OnlyCompiles |= Is("-c --compile -dc --device-c -dw --device-w -S "
                            "-cuda --cuda -fsyntax-only");
  if (StringRef List = Flag; List.consume_front("-gpu=")) {
    for (StringRef Item : llvm::split(List, ','))
      if (Item.consume_front("cc") && llvm::all_of(Item, llvm::isDigit))
        Architectures.push_back(("sm_" + Item).str());
  } else if (Is("-dc --device-c -fgpu-rdc -fcuda-rdc")) {
    Result.SettlesRdc = Mode.Relocatable = true;
  } else if (Is("-dw --device-w -fno-gpu-rdc -fno-cuda-rdc")) {
    Result.SettlesRdc = true;
    Mode.Relocatable = false;
  } else if (Is("-cuda -Mcuda") || Flag.starts_with("-cuda=")) {
    Result.ImpliesCuda = true;
  } else if (Is("-ptx --ptx -optix-ir --optix-ir -ltoir --ltoir")) {
    Mode.Standalone = OnlyPtx = true;
  } else if (Is("-cubin --cubin -fatbin --fatbin")) {
    Mode.Standalone = true;
  } else if (Is("-extended-lambda --extended-lambda -expt-extended-lambda "
                "--expt-extended-lambda")) {
    Result.Parser.emplace_back("-D__CUDACC_EXTENDED_LAMBDA__");
    Result.ImpliesCuda = true;
  } else if (Is("-expt-relaxed-constexpr --expt-relaxed-constexpr")) {
    Result.Parser.emplace_back("-D__CUDACC_RELAXED_CONSTEXPR__");
  } else if (Is("-ewp --extensible-whole-program")) {
    Result.Parser.emplace_back("-D__CUDACC_EWP__");
  } else if (Is("-noeh --no-exceptions")) {
    readHostSwitch("-fno-exceptions", Result);
  } else if (Flag.starts_with("-O")) {
    Optimized = Flag != "-O0";
  } else {
    DeviceDebug |= Is("-G --device-debug");
    HostDebug |= Is("-g -g2 -g3 -ggdb");
    SaysLto |= Is("-dlto --dlink-time-opt -lto --lto");
    Result.IsDeviceLink |= Is("-dlink --device-link");
    Result.OnlyPreprocesses |=
        Is("-E --preprocess -M -MM --generate-dependencies "
           "--generate-nonsystem-dependencies");
  }
}

Error FlagReader::read(ArrayRef<std::string> Unexpanded, bool ForHost) {
  auto Expanded =
      expandOptionsFiles(Unexpanded, Directory, Result.OptionsFiles);
  if (!Expanded)
    return Expanded.takeError();
  for (ArrayRef<std::string> Rest = *Expanded; !Rest.empty();) {
    StringRef Argument = Rest.consume_front();
    if (!Argument.starts_with("-")) {
      Result.Inputs.push_back(Argument.str());
      continue;
    }
    if (Argument.consume_front("-Wp,")) {
      llvm::append_range(ForPreprocessor, splitList(Argument));
      continue;
    }
    auto [Name, Value] = Argument.split('=');
    const ValueOption *Option = findOption(Name);
    if (Option && Name == Argument) {
      if (Rest.empty())
        return makeError(quote(Name) + " needs a value");
      Value = Rest.consume_front();
    }
    for (StringRef Joined :
         {"-D", "-U", "-I", "-isystem", "-iquote", "-xc", "-L", "-l"}) {
      if (!Option && Argument.starts_with(Joined) &&
          !llvm::is_contained(SwitchesLikeLibraries, Argument)) {
        Joined.consume_back("c");
        Option = findOption(Joined);
        Value = Argument.drop_front(Joined.size());
      }
    }
    if (!Option) {
      readSwitch(Argument, ForHost);
      continue;
    }
    if (Error Failure = readValue(*Option, Value, ForHost))
      return Failure;
    // Some versions of CMake do not quote an object's path.
    while (Option->What == Action::Output && !Rest.empty() &&
           !llvm::sys::path::has_extension(Result.Output) &&
           StringRef(Rest.front()).contains('/') &&
           StringRef(Rest.back()).ends_with(".o"))
      Result.Output += " " + Rest.consume_front();
  }
  if (ForHost)
    return Error::success();
  if (Error Failure = read(std::exchange(ForPreprocessor, {}), true))
    return Failure;
  for (StringRef Name : Architectures) {
    if (Error Failure = addTarget(
            Name, CodeIsAssembled.value_or(!Name.starts_with("compute"))))
      return Failure;
    // Alone, -arch=sm_90a also makes the PTX that later GPUs can take.
    if (Result.Mode.Rules == Compiler::Nvcc && !CodeIsAssembled &&
        Name.contains('_') && llvm::isLower(Name.back()))
      cantFail(addTarget(Name.drop_back(), /*IsAssembled=*/false));
  }
  return Error::success();
}

Flags FlagReader::finish() {
  BuildMode &Mode = Result.Mode;
  bool IsNvcc = Mode.Rules == Compiler::Nvcc;
  auto StandardIn = [](ArrayRef<std::string> Flags) {
    for (StringRef Flag : llvm::reverse(Flags))
      if (Flag.starts_with("-std="))
        return Flag;
    return StringRef();
  };
  // nvcc would preprocess by one standard and parse by another.
  if (StringRef Host = StandardIn(HostParser), Own = StandardIn(Result.Parser);
      !Host.empty() && !Own.empty() && Host.take_back(2) != Own.take_back(2))
    Result.Dropped.push_back(("-Xcompiler " + Host).str());
  Result.Parser.insert(Result.Parser.begin(), HostParser.begin(),
                       HostParser.end());
  if (PerThreadStream)
    Result.Parser.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
  Mode.LinkTimeOptimized |= SaysLto;
  Mode.Relocatable |= SaysLto;
  Result.SettlesRdc |= SaysLto;
  Mode.Unoptimized = IsNvcc ? DeviceDebug && !DeviceOptimized : !Optimized;
  Mode.Sorted |=
      Mode.Relocatable || (Mode.Unoptimized && (IsNvcc || HostDebug));
  if (IsNvcc && Mode.Unoptimized)
    Result.Parser.emplace_back("-D__CUDACC_DEBUG__");
  Mode.AlsoAssembled &= Mode.LinkTimeOptimized;
  for (Target &T : Result.Targets)
    T.IsAssembled &= !OnlyPtx;
  llvm::sort(Result.Targets, [](const Target &A, const Target &B) {
    return std::tie(A.Arch, A.Suffix) < std::tie(B.Arch, B.Suffix);
  });
  if (!Result.Output.empty())
    Result.Output = canonicalPath(Result.Output, Directory);
  return std::move(Result);
}

std::vector<std::string> Flags::searchPath() const {
  std::vector<std::string> Directories;
  for (auto [Flag, Value] :
       llvm::zip(Parser, llvm::drop_begin(Parser, !Parser.empty())))
    if (llvm::is_contained({"-I", "-isystem", "-iquote", "-idirafter"}, Flag))
      Directories.push_back(Value);
  return Directories;
}

Expected<Flags> parseFlags(ArrayRef<std::string> Arguments, StringRef Directory,
                           Compiler Rules) {
  FlagReader Reader(Directory, Rules);
  if (Error Failure = Reader.read(Arguments, /*ForHost=*/false))
    return Failure;
  return Reader.finish();
}

} // namespace cmem
