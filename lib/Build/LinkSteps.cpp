//===- LinkSteps.cpp - Link commands in a CMake build tree ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Build/LinkSteps.h"
#include "cmem/Build/Flags.h"
#include "cmem/Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cmem {

StringRef cmakeTargetOf(StringRef Path) {
  StringRef Below = Path.rsplit("CMakeFiles/").second.split('/').first;
  return Below.consume_back(".dir") ? Below : "";
}

static void addInputs(LinkStep &Step, ArrayRef<std::string> Words,
                      StringRef Directory) {
  for (StringRef Word : Words)
    if (Word.ends_with(".o") || Word.ends_with(".a"))
      Step.Inputs.push_back(canonicalPath(Word, Directory));
}

static Error addCommand(LinkStep &Step, ArrayRef<std::string> Arguments,
                        StringRef Directory) {
  Expected<Flags> Command = parseFlags(Arguments, Directory, Compiler::Nvcc);
  if (!Command)
    return Command.takeError();
  addInputs(Step, Command->Inputs, Directory);
  if (Step.Output.empty())
    Step.Output = Command->Output;
  if (Command->IsDeviceLink)
    Step.What = LinkStep::Device;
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
      if (InLink && is_contained({"LINK_LIBRARIES", "LANGUAGE_COMPILE_FLAGS",
                                  "LINK_FLAGS"},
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
    Step.Output = canonicalPath(Words[1], Directory);
    Step.Name = Step.What == LinkStep::Device ? cmakeTargetOf(Step.Output)
                                              : Target.rsplit('_').first;
    addInputs(Step,
              ArrayRef(Words)
                  .drop_front(Colon - Words.begin() + 2)
                  .take_until([](StringRef W) { return W.starts_with("|"); }),
              Directory);
  }
  return Steps;
}

Expected<std::vector<LinkStep>>
parseLinkScript(StringRef Text, StringRef Directory, StringRef TargetName) {
  std::vector<LinkStep> Steps;
  for (StringRef Line : split(Text, '\n')) {
    std::vector<std::string> Words = splitCommand(Line);
    if (Words.size() < 4)
      continue;
    LinkStep Step;
    Step.Name = TargetName;
    ArrayRef<std::string> Arguments = ArrayRef(Words).drop_front();
    if (StringRef(Words[0]).ends_with("ar")) {
      Step.What = LinkStep::Archive;
      Step.Output = canonicalPath(Words[2], Directory);
      Arguments = Arguments.drop_front(2);
    }
    if (Error Failure = addCommand(Step, Arguments, Directory))
      return Failure;
    Steps.push_back(std::move(Step));
  }
  return Steps;
}

Expected<std::vector<LinkStep>> readLinkSteps(StringRef BuildDirectory) {
  std::vector<std::string> Files = {
      canonicalPath("build.ninja", BuildDirectory)};
  bool IsNinja = sys::fs::exists(Files.front());
  if (!IsNinja) {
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
    StringRef Text = (*Contents)->getBuffer();
    auto Found =
        IsNinja ? parseNinja(Text, BuildDirectory, Files)
                : parseLinkScript(Text,
                                  StringRef(File).rsplit("/CMakeFiles/").first,
                                  cmakeTargetOf(File));
    if (!Found)
      return makeError(displayPath(File) + ": " + toString(Found.takeError()));
    append_range(Steps, *Found);
  }
  return Steps;
}

std::vector<std::string> objectsOf(const LinkStep &Step,
                                   ArrayRef<LinkStep> AllSteps) {
  std::vector<std::string> Objects;
  StringSet<> Seen;
  for (const std::string &Input : Step.Inputs) {
    if (!Seen.insert(Input).second)
      continue;
    if (StringRef(Input).ends_with(".o")) {
      Objects.push_back(Input);
      continue;
    }
    for (const LinkStep &Other : AllSteps)
      if (Other.What == LinkStep::Archive && Other.Output == Input)
        for (const std::string &Member : Other.Inputs)
          if (Seen.insert(Member).second)
            Objects.push_back(Member);
  }
  return Objects;
}

} // namespace cmem
