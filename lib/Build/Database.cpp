//===- Database.cpp - Reading compile_commands.json -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Build/Database.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Serialize.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cmem {
namespace {
struct RawCommand {
  std::string Directory, File, Output, Command;
  std::vector<std::string> Arguments;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("directory", Directory);
    Field("file", File);
    Field("output", Output);
    Field("command", Command);
    Field("arguments", Arguments);
  }
};
} // namespace

bool isLauncher(StringRef Word) {
  return Word.contains('=') ||
         is_contained({"ccache", "sccache", "buildcache", "distcc", "icecc",
                       "env", "cmake", "-E", "time", "nice"},
                      sys::path::filename(Word));
}

bool isBuildTool(StringRef Path) {
  StringRef Program = sys::path::filename(Path);
  return Program == "ar" || Program.ends_with("-ar") ||
         any_of(
             ArrayRef<StringRef>{"cc", "++", "cxx", "CC", "clang", "fortran"},
             [&](StringRef Part) { return Program.contains(Part); });
}

static bool mayCompile(ArrayRef<std::string> Words) {
  Words = Words.drop_while(isLauncher);
  return !Words.empty() &&
         (isBuildTool(Words.front()) ||
          (!StringRef(Words.front()).ends_with("sh") &&
           (is_contained(Words, "-c") || is_contained(Words, "-dc"))));
}

/// `ninja -t compdb` gives each rule's whole line, such as `cd DIR && nvcc
/// ...`. Returns the part that compiles or links, if any, and applies each `cd`
/// before it.
static ArrayRef<std::string> compilingPart(ArrayRef<std::string> Words,
                                           std::string &Directory) {
  while (!Words.empty()) {
    ArrayRef<std::string> Part = Words.take_until(
        [](StringRef Word) { return Word == "&&" || Word == ";"; });
    Words = Words.drop_front(std::min(Part.size() + 1, Words.size()));
    if (Part.size() == 2 && Part[0] == "cd")
      Directory = canonicalPath(Part[1], Directory);
    else if (mayCompile(Part))
      return Part;
  }
  return {};
}

Expected<std::vector<CompileCommand>> parseDatabase(StringRef Text,
                                                    StringRef Path) {
  std::string Name = displayPath(Path);
  Expected<json::Value> Json = parseJson(Text, Name);
  if (!Json)
    return Json.takeError();
  auto Refuse = [&](const Twine &Why) {
    return makeError(quote(Name) + " is not a compilation database: " + Why);
  };
  auto Raw = decodeAs<std::vector<RawCommand>>(*Json, "entries");
  if (!Raw)
    return Refuse(toString(Raw.takeError()));

  std::vector<CompileCommand> Entries;
  for (auto [Index, Each] : enumerate(*Raw)) {
    std::vector<std::string> Words =
        Each.Arguments.empty() ? splitCommand(Each.Command) : Each.Arguments;
    // `ninja -t compdb` lists its phony targets too.
    if (Words.empty() && !Each.Output.empty())
      continue;
    StringRef Lacking = Each.Directory.empty()      ? "directory"
                        : Each.File.empty()         ? "file"
                        : all_of(Words, isLauncher) ? "command"
                                                    : "";
    if (!Lacking.empty())
      return Refuse("entries[" + Twine(Index) + "] has no " + quote(Lacking));
    std::string Directory =
        canonicalPath(Each.Directory, sys::path::parent_path(Path));
    CompileCommand Entry{
        Directory, absolutePath(Each.File, Directory),
        Each.Output.empty() ? "" : canonicalPath(Each.Output, Directory)};
    ArrayRef<std::string> Command = compilingPart(Words, Entry.Directory);
    // Its rules copy and generate files too. Any other entry is a compilation.
    if (Command.empty() && !Each.Output.empty() && !is_contained(Words, "-o"))
      continue;
    Command =
        (Command.empty() ? ArrayRef(Words) : Command).drop_while(isLauncher);
    Entry.Program = Command.consume_front();
    Entry.Arguments = Command;
    Entries.push_back(std::move(Entry));
  }
  return Entries;
}

constexpr StringRef TranslationMacro = "__CMEM_TIDY_BUILD__=x";

std::string Translation::toMacro() const {
  return TranslationMacro.str() + toHex(serialize(*this));
}

std::optional<Translation> Translation::fromMacro(StringRef Definition) {
  std::string Json;
  if (!Definition.consume_front(TranslationMacro) ||
      !tryGetFromHex(Definition, Json))
    return std::nullopt;
  return expectedToOptional(deserialize<Translation>(Json, "the command"));
}

Compiler compilerOf(const CompileCommand &Entry) {
  return sys::path::filename(Entry.Program).contains("clang") &&
                 !is_contained(Entry.Arguments, TranslatedMark)
             ? Compiler::Clang
             : Compiler::Nvcc;
}

} // namespace cmem
