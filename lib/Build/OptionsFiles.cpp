//===- OptionsFiles.cpp - Arguments that are kept in files ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "OptionsFiles.h"
#include "cmem/Build/Flags.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/StringSaver.h"

namespace cmem {

// Files that name each other several times over grow exponentially.
constexpr unsigned MaxOptionsFiles = 1000;
constexpr size_t MaxArguments = 1'000'000;

std::vector<std::string> splitCommand(StringRef Text) {
  Text.consume_front("\xEF\xBB\xBF");
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saver(Memory);
  SmallVector<const char *, 64> Words;
  llvm::cl::TokenizeGNUCommandLine(Text, Saver, Words);
  return {Words.begin(), Words.end()};
}

std::vector<std::string> splitList(StringRef List) {
  std::vector<std::string> Items(1);
  bool InQuotes = false;
  for (size_t I = 0; I < List.size(); ++I) {
    InQuotes ^= List[I] == '"';
    if (List.substr(I).starts_with("\\,"))
      Items.back() += List[++I];
    else if (List[I] == ',' && !InQuotes)
      Items.emplace_back();
    else
      Items.back() += List[I];
  }
  llvm::erase(Items, "");
  return Items;
}

namespace {
struct Expander {
  StringRef Directory;
  std::vector<std::string> &Read;
  std::vector<std::string> Result, Open;

  Error expand(ArrayRef<std::string> Arguments);
  Error include(StringRef Name);
};
} // namespace

Error Expander::include(StringRef Name) {
  std::string Path = canonicalPath(Name, Directory);
  std::string Subject = "options file " + quote(displayPath(Path));
  if (llvm::is_contained(Open, Path))
    return makeError(Subject + " includes itself");
  Read.push_back(Path);
  if (Read.size() > MaxOptionsFiles)
    return makeError(Subject + " passes the limit of " +
                     grouped(MaxOptionsFiles) + " files in one command");
  if (!llvm::sys::fs::is_regular_file(Path))
    return makeError(Subject + " does not exist, or is not a file");
  auto Contents = readFile(Path);
  if (!Contents)
    return Contents.takeError();
  Open.push_back(Path);
  Error Failure = expand(splitCommand((*Contents)->getBuffer()));
  Open.pop_back();
  return Failure;
}

Error Expander::expand(ArrayRef<std::string> Arguments) {
  for (size_t I = 0; I < Arguments.size(); ++I) {
    StringRef Argument = Arguments[I];
    auto [Name, Value] = Argument.split('=');
    std::vector<std::string> Files;
    if (Argument.consume_front("@")) {
      Files = {Argument.str()};
    } else if (Name != "--options-file" && Name != "-optf") {
      Result.push_back(Arguments[I]);
    } else if (Name != Argument || I + 1 < Arguments.size()) {
      Files = splitList(Name != Argument ? Value : StringRef(Arguments[++I]));
    } else {
      return makeError(quote(Name) + " needs a value");
    }
    for (const std::string &File : Files)
      if (Error Failure = include(File))
        return Failure;
    if (Result.size() > MaxArguments)
      return makeError("the command passes the limit of " +
                       grouped(MaxArguments) + " arguments");
  }
  return Error::success();
}

Expected<std::vector<std::string>>
expandOptionsFiles(ArrayRef<std::string> Arguments, StringRef Directory,
                   std::vector<std::string> &Read) {
  Expander E{Directory, Read};
  if (Error Failure = E.expand(Arguments))
    return Failure;
  return std::move(E.Result);
}

} // namespace cmem
