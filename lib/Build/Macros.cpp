//===- Macros.cpp - The macros that nvcc predefines -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Build/Macros.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/VersionTuple.h"

using namespace llvm;

namespace cmem {

std::string showMacro(const Twine &Definition) {
  return ("-D" + ShownPrefix + Definition).str();
}

std::string hideMacro(StringRef Name) {
  return ("-D" + HiddenPrefix + Name).str();
}

static void addHostCompiler(Flags &Command, const HostCompiler &Host,
                            std::vector<std::string> &Macros) {
  bool IsClang = Host.IsClang;
  VersionTuple Version = Host.Version;
  std::array<StringRef, 3> Names = {"__GNUC__", "__GNUC_MINOR__",
                                    "__GNUC_PATCHLEVEL__"};
  if (IsClang)
    Names = {"__clang_major__", "__clang_minor__", "__clang_patchlevel__"};
  std::optional<unsigned> Parts[] = {
      Version.empty() ? std::nullopt : std::optional(Version.getMajor()),
      Version.getMinor(), Version.getSubminor()};
  // A guess, and the least and the most that nvcc takes.
  const unsigned Guesses[][3] = {
      {IsClang ? 18U : 13U, 6, IsClang ? 21U : 15U}, {1, 0, 5}, {0, 0, 8}};
  MacroDoubt Doubt{"the version of the host compiler " + quote(Host.Name) +
                       "; name one that is installed with -ccbin",
                   {"__GNUC_PREREQ"}};
  if (Version.empty())
    append_values(Doubt.Words, "__has_", "__cpp_");
  for (auto [Name, Part, Guess] : zip_equal(Names, Parts, Guesses)) {
    Macros.push_back(showMacro(Name + "=" + Twine(Part.value_or(Guess[0]))));
    if (Part)
      continue;
    Doubt.Words.push_back(Name.str());
    Doubt.Least.push_back(showMacro(Name + "=" + Twine(Guess[1])));
    Doubt.Most.push_back(showMacro(Name + "=" + Twine(Guess[2])));
  }
  if (!Doubt.Least.empty())
    Command.Doubts.push_back(std::move(Doubt));
  if (IsClang)
    return;
  Macros.push_back(showMacro("__GNUG__=" + Twine(Parts[0].value_or(13))));
  // nvcc takes the host compiler's default standard.
  if (Parts[0].value_or(13) < 11)
    Macros.emplace_back("-std=gnu++14");
  MacroDoubt Floats{"floating-point types that only GCC has"};
  for (StringRef Type :
       {"FLT32", "FLT64", "FLT128", "DEC32", "DEC64", "DEC128"}) {
    Floats.Words.push_back(("__" + Type).str());
    for (StringRef Property : {"MANT_DIG", "DIG", "MAX", "MIN", "EPSILON"})
      Floats.Most.push_back(showMacro("__" + Type + "_" + Property + "__=1"));
  }
  Command.Doubts.push_back(std::move(Floats));
  Command.Doubts.push_back(
      {"whether GCC makes position-independent code by default",
       {"__PIC__", "__pic__", "__PIE__", "__pie__"},
       {},
       {showMacro("__PIC__=2"), showMacro("__pic__=2"), showMacro("__PIE__=2"),
        showMacro("__pie__=2")}});
}

void addPredefinedMacros(Flags &Command, const Toolkit &Kit,
                         const HostCompiler &Host) {
  std::vector<std::string> Macros = {
      showMacro("__NVCC__=1"),
      showMacro("__CUDACC_VER_MAJOR__=" + Twine(Kit.Major)),
      showMacro("__CUDACC_VER_MINOR__=" + Twine(Kit.Minor)),
      showMacro("__CUDACC_VER_BUILD__=0"),
      showMacro("__CUDA_API_VER_MAJOR__=" + Twine(Kit.Major)),
      showMacro("__CUDA_API_VER_MINOR__=" + Twine(Kit.Minor)),
      showMacro("__NVCC_DIAG_PRAGMA_SUPPORT__=1"),
      hideMacro("__CUDA__"),
      hideMacro("__NVPTX__"),
      hideMacro("__PTX__")};
  if (Kit.isAtLeast(12, 8))
    Macros.push_back(showMacro("__CUDACC_DEVICE_ATOMIC_BUILTINS__=1"));
  Command.Doubts.push_back({"nvcc's build number",
                            {"__CUDACC_VER_BUILD__"},
                            {},
                            {showMacro("__CUDACC_VER_BUILD__=999")}});
  if (is_contained(Command.Parser, "-march=native"))
    Command.Doubts.push_back({"the processor that -march=native stands for",
                              {"__AVX", "__SSE", "__FMA", "__BMI", "__F16C"},
                              {"-march=x86-64"},
                              {"-march=x86-64-v4"}});
  addHostCompiler(Command, Host, Macros);

  // The command's own -D and -U come later, and win.
  StringSet<> Names;
  static_assert(ShownPrefix.size() == HiddenPrefix.size());
  for (StringRef Flag : Macros)
    if (Flag.starts_with("-D"))
      Names.insert(Flag.drop_front(2 + ShownPrefix.size()).split('=').first);
  Names.insert_range(ArrayRef<StringRef>{"__clang__", "__clang_major__",
                                         "__clang_minor__", "__llvm__"});
  for (std::string &Flag : Command.Parser) {
    auto [Name, Value] = StringRef(Flag).substr(2).split('=');
    if (!Names.contains(Name))
      continue;
    if (Flag[1] == 'U')
      Flag = hideMacro(Name);
    else if (Flag[1] == 'D')
      Flag = showMacro(Name + "=" + (Value.empty() ? "1" : Value));
  }
  Command.Parser.insert(Command.Parser.begin(), Macros.begin(), Macros.end());
}

} // namespace cmem
