//===- BuildLog.cpp - Commands from a build's output ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Build/Database.h"
#include "cmem/Build/Flags.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cmem {

namespace {

class LogReader {
public:
  LogReader(StringRef Directory, std::vector<Gap> &Gaps)
      : Entered{{"", Directory.str()}}, Gaps(Gaps) {}
  void addLine(StringRef Line);

  std::vector<CompileCommand> Commands;

private:
  bool changesDirectory(StringRef Line);
  void addCommand(StringRef Text, ArrayRef<StringRef> Computed,
                  std::string &Directory);

  /// Each make that is running, by its name and level, with its directory.
  std::vector<std::pair<std::string, std::string>> Entered;
  std::vector<Gap> &Gaps;
};

} // namespace

/// make words these lines in the user's language, so the second mention of a
/// directory is the one that leaves it.
bool LogReader::changesDirectory(StringRef Line) {
  static const Regex Notice(
      "^([a-z0-9.-]*(make|ninja)(\\[[0-9]+])?)[^ :]{0,3} ?: [^*]*$");
  SmallVector<StringRef> Parts;
  if (!Notice.match(Line, &Parts))
    return false;
  StringRef Path =
      Line.drop_until([](char C) { return C == '/' || C == '`'; }).ltrim('`');
  for (StringRef Quote : {"'", "\"", "\u201C", "\u201D", "\u2019", "\u00A0",
                          " \u00BB", "\u00BB", "\u00AB"})
    Path = Path.split(Quote).first;
  std::pair Own(Parts[1].str(), canonicalPath(Path, Entered.back().second));
  if (auto Found = find(Entered, Own); Found != Entered.end())
    Entered.erase(Found);
  else if (!Path.empty() &&
           (sys::fs::is_directory(Own.second) || Line.contains("Entering")))
    Entered.push_back(Own);
  return true;
}

void LogReader::addCommand(StringRef Text, ArrayRef<StringRef> Computed,
                           std::string &Directory) {
  std::vector<std::string> All = splitCommand(Text);
  ArrayRef<std::string> Words = ArrayRef(All).drop_while([](StringRef Word) {
    return isLauncher(Word) ||
           is_contained({"+", "{", "if", "then", "else", "do", "exec",
                         "libtool:", "compile:", "link:"},
                        Word);
  });
  if (Words.size() == 2 && Words[0] == "cd")
    Directory = canonicalPath(Words[1], Directory);
  if (Words.empty() || !isBuildTool(Words[0]) ||
      StringRef(Words[0]).contains(':'))
    return;

  CompileCommand Entry{Directory, "", "", Words[0], Words.drop_front()};
  Flags Command =
      expectedToOptional(parseFlags(Entry.Arguments, Directory, Compiler::Nvcc))
          .value_or(Flags());
  auto Sources = filter_to_vector(
      Command.Inputs.empty() ? Entry.Arguments : Command.Inputs,
      [](StringRef Word) { return kindOfFile(Word) <= FileKind::Host; });
  if (Command.Output.empty() && !Command.OnlyCompiles &&
      !Command.Mode.Standalone && !Sources.empty())
    append_values(Entry.Arguments, "-o", "a.out");
  // A link has no source, and any name will do.
  for (const std::string &Source :
       Sources.empty() ? ArrayRef(Words[0]) : ArrayRef(Sources)) {
    Entry.File = absolutePath(Source, Directory);
    Entry.Output =
        canonicalPath((sys::path::stem(Source) + ".o").str(), Directory);
    Commands.push_back(Entry);
  }
  for (StringRef Part : Computed)
    if (!Sources.empty() && !Part.contains("libs") &&
        StringRef(Words[0]).contains("nvcc"))
      addGap(Gaps,
             {Gap::AssumedFlags,
              {},
              quote(Part) + " adds no flags; a log's commands are not run",
              Part.str()});
}

/// Splits a line of shell at its operators.
void LogReader::addLine(StringRef Line) {
  if (changesDirectory(Line))
    return;
  // Ninja counts its steps, and a CI service stamps its lines.
  if (Line.starts_with("["))
    Line = Line.split(']').second;
  // Each line has a shell of its own, and so has what is in parentheses.
  SmallVector<std::string> Directories = {Entered.back().second};
  SmallVector<StringRef> Computed;
  std::string Text;
  char Quote = 0;
  for (size_t At = 0; At <= Line.size(); ++At) {
    StringRef Rest = Line.substr(At);
    char C = Rest.empty() ? ';' : Rest.front();
    if (C == '\\' && Quote != '\'') {
      Text += Line.substr(At++, 2);
    } else if (Quote != '\'' && (C == '`' || Rest.starts_with("$("))) {
      size_t End = std::min(Rest.find(C == '`' ? C : ')', 1), Rest.size() - 1);
      if (Rest.take_front(End).ends_with("pwd"))
        Text += Directories.back();
      else
        Computed.push_back(Rest.take_front(End + 1));
      At += End;
    } else if (Quote && !Rest.empty()) {
      Text += C;
      Quote = C == Quote ? 0 : Quote;
    } else if (StringRef(";&|()<>").contains(C)) {
      addCommand(std::exchange(Text, C == '<' || C == '>' ? ": " : ""),
                 std::exchange(Computed, {}), Directories.back());
      if (C == '(')
        Directories.push_back(std::string(Directories.back()));
      Directories.pop_back_n(C == ')' && Directories.size() > 1);
    } else {
      Text += C;
      Quote = C == '"' || C == '\'' ? C : 0;
    }
  }
}

std::vector<CompileCommand> parseBuildLog(StringRef Text, StringRef Directory,
                                          std::vector<Gap> &Gaps) {
  LogReader Reader(Directory, Gaps);
  std::string Whole;
  for (StringRef Line : split(withoutByteOrderMark(Text), '\n')) {
    Line = Line.rtrim('\r');
    bool Continues = Line.consume_back("\\");
    Whole += Line;
    if (!Continues)
      Reader.addLine(StringRef(std::exchange(Whole, "")).trim());
  }
  Reader.addLine(Whole);
  return Reader.Commands;
}

} // namespace cmem
