//===- HostFlags.cpp - Switches of the host compiler ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HostFlags.h"
#include "cmem/Build/Macros.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace llvm;

namespace cmem {

/// They change types or what parses, and Clang spells them as GCC does.
constexpr StringRef ParserPrefixes[] = {
    "-funsigned-char", "-fsigned-char",   "-fshort-enums", "-fshort-wchar",
    "-fpack-struct",   "-fms-extensions", "-fchar8_t",     "-fno-char8_t",
    "-stdlib=",        "-nostdinc++",     "-pthread"};

/// They may change a macro, a layout or the search for headers.
constexpr StringRef DroppedPrefixes[] = {"-m",
                                         "-iprefix",
                                         "-iwithprefix",
                                         "-imultilib",
                                         "-nostdinc",
                                         "-undef",
                                         "-ansi",
                                         "-specs",
                                         "--specs",
                                         "-fno-signed-char",
                                         "-fexec-charset",
                                         "-fwide-exec-charset",
                                         "-fsso-",
                                         "-fno-unsigned-",
                                         "-fsingle-precision-constant"};

constexpr StringRef HarmlessPrefixes[] = {"-m64",
                                          "-mtune",
                                          "-mcmodel",
                                          "-maxrregcount",
                                          "-mfpmath",
                                          "-mno-omit-",
                                          "-momit-",
                                          "-mtls-",
                                          "-mprefer-",
                                          "-mbranch",
                                          "-mindirect",
                                          "-mno-red-zone",
                                          "-mstackrealign",
                                          "-mno-avx256-split",
                                          "-minline-",
                                          "-moutline-",
                                          "-mno-outline-",
                                          "-minimal",
                                          "-mfunction-return"};

namespace {
struct MacroFlag {
  StringRef Flag;
  /// "+NAME" defines it, and "-NAME" takes it away.
  StringRef Macros;
};
} // namespace

/// Only the user's code needs to know of these.
constexpr MacroFlag MacroFlags[] = {
    {"-ffast-math", "+__FAST_MATH__ +__FINITE_MATH_ONLY__"},
    {"-Ofast", "+__FAST_MATH__ +__FINITE_MATH_ONLY__"},
    {"-ffinite-math-only", "+__FINITE_MATH_ONLY__"},
    {"-Os", "+__OPTIMIZE_SIZE__"},
    {"-fpic", "+__PIC__ +__pic__"},
    {"-fPIC", "+__PIC__ +__pic__"},
    {"-fno-exceptions", "-__EXCEPTIONS -__cpp_exceptions"},
    {"-fno-rtti", "-__GXX_RTTI -__cpp_rtti"},
    {"-fsanitize=address", "+__SANITIZE_ADDRESS__"},
    {"-fsanitize=thread", "+__SANITIZE_THREAD__"}};

static bool selectsInstructions(StringRef Flag) {
  if (Flag.consume_front("-march="))
    return Flag == "native" ||
           X86::parseArchX86(Flag, /*Only64Bit=*/true) != X86::CK_None;
  if (!Flag.consume_front("-m"))
    return false;
  Flag.consume_front("no-");
  constexpr StringRef Features[] = {
      "sse4",
#define X86_FEATURE_COMPAT(Enumerator, Name, ...) Name,
#include "llvm/TargetParser/X86TargetParser.def"
  };
  return is_contained(Features, Flag) && Flag != "64bit" && Flag != "cmov";
}

void readHostSwitch(StringRef Flag, Flags &Into) {
  auto StartsWithAny = [&](ArrayRef<StringRef> Prefixes) {
    return any_of(Prefixes, [&](StringRef P) { return Flag.starts_with(P); });
  };
  auto AddMacros = [&](StringRef Macros) {
    for (StringRef Name : split(Macros, ' '))
      Into.Parser.push_back(Name.front() == '+'
                                ? showMacro(Name.drop_front() + "=1")
                                : hideMacro(Name.drop_front()));
  };
  for (const MacroFlag &Known : MacroFlags)
    if (Known.Flag == Flag)
      AddMacros(Known.Macros);
  if (StartsWithAny(ParserPrefixes) || selectsInstructions(Flag))
    Into.Parser.push_back(Flag.str());
  else if (Flag.split('=').first == "-fopenmp")
    // The pragmas change nothing here, but code tests for them.
    Into.Parser.emplace_back("-D_OPENMP=201511");
  else if (Flag.starts_with("-O") && !Flag.starts_with("-Ofc"))
    AddMacros(Flag == "-O0" ? "-__OPTIMIZE__ +__NO_INLINE__"
                            : "+__OPTIMIZE__ -__NO_INLINE__");
  else if (StartsWithAny(DroppedPrefixes) && !StartsWithAny(HarmlessPrefixes))
    Into.Dropped.push_back(Flag.str());
}

} // namespace cmem
