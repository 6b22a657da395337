//===- Main.cpp - clang-tidy with the checks built in ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "clang-tidy/tool/ClangTidyMain.h"
#include "cmem/Build/Database.h"
#include "cmem/Driver/Run.h"
#include "cmem/Frontend/Arguments.h"
#include "cmem/Support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

using namespace cmem;
using namespace llvm;

/// Takes `-p` out of \p Arguments, and gives the directory that clang-tidy
/// would find a database in.
static std::string takeDatabase(std::vector<std::string> &Arguments) {
  for (auto Next = Arguments.begin(); Next != Arguments.end(); ++Next) {
    auto [Name, Value] = StringRef(*Next).split('=');
    bool IsApart = Value.empty() && Next + 1 != Arguments.end();
    if (Name != "-p" && Name != "--p")
      continue;
    std::string Directory = IsApart ? Next[1] : Value.str();
    Arguments.erase(Next, Next + 1 + IsApart);
    return Directory;
  }
  for (StringRef Argument : drop_begin(Arguments)) {
    std::string Path = !Argument.starts_with("-") && sys::fs::exists(Argument)
                           ? absolutePath(Argument)
                           : "";
    for (StringRef Up = Path; !Up.empty(); Up = sys::path::parent_path(Up))
      if (sys::fs::exists(Up + "/compile_commands.json"))
        return Up.str();
  }
  return "";
}

static bool holdsNvccCommands(StringRef Directory) {
  auto File = expectedToOptional(
      readFile(sys::fs::is_directory(Directory)
                   ? (Directory + "/compile_commands.json").str()
                   : Directory.str()));
  return File && (*File)->getBuffer().contains("nvcc") &&
         !(*File)->getBuffer().contains(TranslatedMark);
}

/// Clang takes none of nvcc's flags, so it gets a translation in a directory
/// that lasts until the program ends.
static Error translate(std::vector<std::string> &Arguments) {
  std::vector<std::string> Rest = Arguments;
  Invocation Request;
  if (is_contained(Arguments, "--") ||
      !holdsNvccCommands(Request.Input.Database = takeDatabase(Rest)))
    return Error::success();
  static SmallString<128> Directory;
  if (std::error_code Failure =
          sys::fs::createUniqueDirectory("cmem-clang-tidy", Directory))
    return makeError("cannot create a temporary directory: " +
                     Failure.message());
  std::atexit([] { std::ignore = sys::fs::remove_directories(Directory); });
  Request.WriteClangDatabase = Directory.str();
  Expected<Settings> Configured = Settings::create({});
  if (!Configured)
    return Configured.takeError();
  for (const Message &Line : run(Request, *Configured).Messages)
    if (Line.What == Message::Failure)
      return makeError(Line.Text);
  Arguments = std::move(Rest);
  Arguments.insert(Arguments.begin() + 1, "-p=" + Request.WriteClangDatabase);
  return Error::success();
}

int main(int Count, const char **Given) {
  std::vector<std::string> Arguments(Given, Given + Count);
  if (Error Failure = translate(Arguments)) {
    WithColor::error(errs(), "cmem-clang-tidy")
        << toString(std::move(Failure)) << "\n";
    return 1;
  }
  // clang-tidy would look for Clang's own headers beside this program.
  Arguments.insert(Arguments.begin() + 1,
                   "--extra-arg-before=-resource-dir=" + resourceDirectory());
  auto Pointers = map_to_vector(Arguments, std::mem_fn(&std::string::c_str));
  return clang::tidy::clangTidyMain(int(Pointers.size()), Pointers.data());
}
