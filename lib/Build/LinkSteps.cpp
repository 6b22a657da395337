//===- LinkSteps.cpp - Link commands in a CMake build tree ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Build/LinkSteps.h"
#include "cmem/Build/Flags.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cmem {

StringRef shortDirectoryOf(StringRef Path) {
  StringRef Below = Path.rsplit("/.o/").second.split('/').first;
  return all_of(Below, isHexDigit) ? Below : "";
}

StringRef cmakeTargetOf(StringRef Path) {
  if (StringRef Short = shortDirectoryOf(Path); !Short.empty())
    return Short;
  StringRef Below = Path.rsplit("CMakeFiles/").second.split('/').first;
  return Below.consume_back(".dir") ? Below : "";
}

void LinkStep::addInputs(ArrayRef<std::string> Words, StringRef Directory) {
  for (StringRef Word : Words)
    if (is_contained({".o", ".obj", ".a", ".lib"}, sys::path::extension(Word)))
      Inputs.push_back(canonicalPath(Word, Directory));
    else if (Word.ends_with(".so") || Word.contains(".so."))
      SharedInputs.push_back(canonicalPath(Word, Directory));
    else if (kindOfFile(Word) <= FileKind::Host)
      Sources.push_back(canonicalPath(Word, Directory));
}

static Error addCommand(LinkStep &Step, ArrayRef<std::string> Arguments,
                        StringRef Directory) {
  Expected<Flags> Command = parseFlags(Arguments, Directory, Compiler::Nvcc);
  if (!Command)
    return Command.takeError();
  Step.addInputs(Command->Inputs, Directory);
  append_range(Step.LibraryPath, Command->LibraryPath);
  append_range(Step.Libraries, Command->Libraries);
  if (Step.Output.empty())
    Step.Output = Command->Output;
  if (Command->IsDeviceLink)
    Step.What = LinkStep::Device;
  Step.IsLibrary |= Command->MakesLibrary;
  Step.Debug |= Command->Mode.Unoptimized;
  Step.LinkTimeOptimized |= is_contained(Arguments, "-dlto");
  return Error::success();
}

/// Takes one logical line off \p Text and resolves its escapes. An unescaped
/// space or colon separates words, and the colon is a word.
static std::vector<std::string> takeNinjaLine(StringRef &Text) {
  std::vector<std::string> Words(1);
  size_t I = 0;
  for (; I < Text.size() && Text[I] != '\n'; ++I) {
    char C = Text[I];
    if (C == '$' && I + 1 < Text.size()) {
      I += Text.substr(I + 1).starts_with("\r\n") ? 2 : 1;
      if (Text[I] != '\n')
        Words.back() += Text[I];
    } else if (C == ':') {
      append_values(Words, ":", "");
    } else if (C == ' ' || C == '\r') {
      Words.emplace_back();
    } else {
      Words.back() += C;
    }
  }
  Text = Text.substr(I + 1);
  erase(Words, "");
  return Words;
}

Expected<std::vector<LinkStep>> parseNinja(StringRef Text, StringRef Directory,
                                           std::vector<std::string> &Included) {
  std::vector<LinkStep> Steps;
  bool InLink = false;
  while (!Text.empty()) {
    if (Text.starts_with(" ")) {
      auto [Line, Rest] = Text.split('\n');
      auto [Name, Value] = Line.split('=');
      Text = Rest;
      if (InLink && is_contained({"LINK_LIBRARIES", "LINK_PATH",
                                  "LANGUAGE_COMPILE_FLAGS", "LINK_FLAGS"},
                                 Name.trim()))
        if (Error Failure =
                addCommand(Steps.back(), splitCommand(Value), Directory))
          return Failure;
      continue;
    }
    InLink = false;
    std::vector<std::string> Words = takeNinjaLine(Text);
    if (Words.size() == 2 && (Words[0] == "include" || Words[0] == "subninja"))
      Included.push_back(canonicalPath(Words[1], Directory));
    auto Colon = find(Words, ":");
    if (Words.size() < 4 || Words[0] != "build" || Words.end() - Colon < 2)
      continue;
    // CMake names a rule LANGUAGE_KIND_LINKER__TARGET_CONFIGURATION.
    auto [Kind, Target] = StringRef(Colon[1]).split("_LINKER__");
    if (Target.empty())
      continue;
    InLink = true;
    LinkStep &Step = Steps.emplace_back();
    Step.What = Kind.ends_with("DEVICE")           ? LinkStep::Device
                : Kind.ends_with("STATIC_LIBRARY") ? LinkStep::Archive
                                                   : LinkStep::Final;
    Step.IsLibrary = Kind.ends_with("LIBRARY");
    Step.Output = canonicalPath(Words[1], Directory);
    Step.Name = Step.What == LinkStep::Device ? cmakeTargetOf(Step.Output)
                                              : Target.rsplit('_').first;
    Step.addInputs(
        ArrayRef(Words)
            .drop_front(Colon - Words.begin() + 2)
            .take_until([](StringRef W) { return W.starts_with("|"); }),
        Directory);
  }
  return Steps;
}

/// An archiver can have any name and any launcher, so it is known by its
/// operation: `qc`, `-rcs`.
static bool isArchiverOperation(StringRef Word) {
  Word.consume_front("-");
  return Word.find_first_of("qr") != StringRef::npos &&
         Word.find_first_not_of("qrcsuvDPSTU") == StringRef::npos;
}

Expected<std::optional<LinkStep>>
parseLinkCommand(ArrayRef<std::string> Arguments, StringRef Directory) {
  LinkStep Step;
  if (none_of(Arguments, [](StringRef Word) {
        return Word == "-o" || Word.starts_with("--output-file");
      })) {
    Arguments = Arguments.drop_until(isArchiverOperation);
    Arguments =
        Arguments.drop_front(!Arguments.empty()).drop_while([](StringRef W) {
          return W.starts_with("-");
        });
    if (Arguments.empty())
      return std::nullopt;
    Step.What = LinkStep::Archive;
    Step.Output = canonicalPath(Arguments.consume_front(), Directory);
  }
  if (Error Failure = addCommand(Step, Arguments, Directory))
    return Failure;
  if (is_contained({".a", ".lib"}, sys::path::extension(Step.Output)))
    Step.What = LinkStep::Archive;
  Step.IsLibrary |= Step.What == LinkStep::Archive;
  return Step;
}

Expected<std::vector<LinkStep>>
parseLinkScript(StringRef Text, StringRef Directory, StringRef TargetName) {
  std::vector<LinkStep> Steps;
  for (StringRef Line : split(Text, '\n')) {
    std::vector<std::string> Words = splitCommand(Line);
    // What precedes `--` is a launcher's, such as CTest's.
    auto Step = parseLinkCommand(
        ArrayRef(Words).take_back(find(reverse(Words), "--") - Words.rbegin()),
        Directory);
    if (!Step)
      return Step.takeError();
    if (*Step)
      Steps.emplace_back(std::move(**Step)).Name = TargetName;
  }
  return Steps;
}

Expected<std::vector<LinkStep>>
readLinkSteps(StringRef BuildDirectory, ArrayRef<std::string> Configurations,
              std::vector<std::string> &Read) {
  std::vector<std::string> Files = {
      canonicalPath("build.ninja", BuildDirectory)};
  for (const std::string &Name : Configurations)
    Files.push_back(canonicalPath("build-" + Name + ".ninja", BuildDirectory));
  bool IsNinja =
      any_of(Files, [](StringRef File) { return sys::fs::exists(File); });
  if (!IsNinja) {
    Files.clear();
    auto Targets = MemoryBuffer::getFile(BuildDirectory +
                                         "/CMakeFiles/TargetDirectories.txt");
    for (line_iterator Line = Targets ? line_iterator(**Targets)
                                      : line_iterator();
         !Line.is_at_end(); ++Line)
      append_values(Files, (*Line + "/dlink.txt").str(),
                    (*Line + "/link.txt").str());
  }
  std::vector<LinkStep> Steps;
  StringSet<> Done;
  for (size_t Next = 0; Next < Files.size(); ++Next) {
    std::string File = Files[Next];
    if (!Done.insert(File).second || !sys::fs::is_regular_file(File))
      continue;
    auto Contents = readFile(File);
    if (!Contents)
      return Contents.takeError();
    Read.push_back(File);
    StringRef Text = (*Contents)->getBuffer();
    // A script runs two directories above its own.
    auto Found =
        IsNinja
            ? parseNinja(Text, BuildDirectory, Files)
            : parseLinkScript(
                  Text, canonicalPath("../..", sys::path::parent_path(File)),
                  cmakeTargetOf(File));
    if (!Found)
      return makeError(displayPath(File) + ": " + toString(Found.takeError()));
    append_range(Steps, *Found);
  }
  return Steps;
}

} // namespace cmem
