//===- ClangDatabase.cpp - A database that stock Clang reads --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ClangDatabase.h"
#include "cmem/Build/Database.h"
#include "cmem/Frontend/Arguments.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Serialize.h"
#include "cmem/Support/Wording.h"
#include "cmem/Support/Writing.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cmem {

static json::Value entryFor(const Unit &U, StringRef Program,
                            std::vector<std::string> Arguments) {
  Arguments.insert(Arguments.begin(), Program.str());
  append_values(Arguments, "-c", U.Spelling);
  if (!U.Command.Output.empty())
    append_values(Arguments, "-o", U.Command.Output);
  return json::Object{{"directory", jsonText(U.Directory)},
                      {"file", jsonText(U.Spelling)},
                      {"arguments", encode(Arguments)}};
}

Error writeClangDatabase(const Project &P, StringRef Directory) {
  std::string Headers =
      absolutePath("cmem-tidy-include", absolutePath(Directory));
  std::string Path =
      absolutePath("compile_commands.json", absolutePath(Directory));
  if (!P.Units.front().isCuda())
    return makeError("--write-clang-database translates only CUDA source");
  if (canonicalPath(Path) == P.Database)
    return makeError("--write-clang-database would replace " +
                     quote(displayPath(Path)) +
                     ", which it reads; name another directory");
  for (const BuiltinHeader &Header : builtinHeaders()) {
    std::string File = absolutePath(Header.Name, Headers);
    if (std::error_code Failure =
            sys::fs::create_directories(sys::path::parent_path(File)))
      return makeError("cannot create " + quote(Directory) + ": " +
                       Failure.message());
    if (Error Failure = writeFile(File, Header.Contents))
      return Failure;
  }

  json::Array Entries;
  for (const Unit &U : P.Units) {
    if (!U.isCuda())
      continue;
    if (!U.Problem.empty())
      return makeError("cannot translate the command for " +
                       quote(displayPath(U.File)) + ": " + U.Problem);
    std::vector<std::string> Arguments =
        clangArguments(U, U.Command.Targets.back(), Headers);
    Translation Original{U.Command.Mode, U.Command.Targets.back(), U.Stamp,
                         U.Kit.Major, U.Kit.Minor};
    Arguments.push_back("-D" + Original.toMacro());
    // What nvcc accepts without a word, and Clang makes errors.
    if (U.Command.Mode.Rules == Compiler::Nvcc)
      append_values(Arguments, TranslatedMark.str(), "-Wno-register",
                    "-Wno-reserved-user-defined-literal",
                    "-Wno-c++11-narrowing", "-Wno-invalid-gnu-asm-cast",
                    "-Wno-missing-template-arg-list-after-template-kw");
    Entries.push_back(entryFor(U, "clang++", std::move(Arguments)));
  }
  for (const Unit &U : P.HostUnits) {
    if (!U.Problem.empty())
      continue;
    std::vector<std::string> Arguments = U.Command.Parser;
    append_values(Arguments, "-isystem", P.Units.front().Kit.Root + "/include");
    Entries.push_back(
        entryFor(U, StringRef(U.File).ends_with(".c") ? "clang" : "clang++",
                 std::move(Arguments)));
  }
  return writeFile(Path, printJson(std::move(Entries), 2) + "\n");
}

} // namespace cmem
