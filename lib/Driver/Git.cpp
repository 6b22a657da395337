//===- Git.cpp - What git knows of a checkout -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Git.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "cmem/Support/Writing.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace cmem {

/// Gives its standard output, or an error with its standard error.
static Expected<std::string> runGit(StringRef Directory,
                                    ArrayRef<StringRef> Arguments,
                                    StringRef Input = "") {
  ErrorOr<std::string> Git = sys::findProgramByName("git");
  if (!Git)
    return makeError("git is not on PATH");
  std::array<SmallString<128>, 3> Streams;
  std::array<FileRemover, 3> Removers;
  for (auto [Path, Remover] : zip(Streams, Removers)) {
    if (std::error_code Failure =
            sys::fs::createTemporaryFile("cmem-tidy", "git", Path))
      return makeError("cannot create a temporary file: " + Failure.message());
    Remover.setFile(Path);
  }
  if (Error Failure = writeFile(Streams[0], Input))
    return Failure;
  SmallVector<StringRef> Command = {"git",
                                    "-C",
                                    Directory,
                                    "--no-optional-locks",
                                    "--literal-pathspecs",
                                    "-c",
                                    "diff.autoRefreshIndex=false"};
  append_range(Command, Arguments);
  int Status = sys::ExecuteAndWait(
      *Git, Command, std::nullopt,
      {Streams[0].str(), Streams[1].str(), Streams[2].str()});
  auto Text = readFile(Streams[Status ? 2 : 1]);
  if (!Text)
    return Text.takeError();
  if (Status)
    return makeError("git says: " + (*Text)->getBuffer().trim());
  return (*Text)->getBuffer().str();
}

static Expected<std::string> findCommit(StringRef Revision, StringRef Root) {
  if (auto Found = expectedToOptional(
          runGit(Root, {"rev-parse", "--verify", "--end-of-options",
                        (Revision + "^{commit}").str()})))
    return StringRef(*Found).trim().str();
  if (expectedToOptional(
          runGit(Root, {"rev-parse", "--is-shallow-repository"})) == "true\n")
    return makeError("--since: this clone is shallow, and lacks " +
                     quote(Revision) +
                     "; get it with 'git fetch --unshallow', or with "
                     "'fetch-depth: 0' in GitHub's checkout");
  StringRef Branch = Revision;
  Branch.consume_front("origin/");
  return makeError("--since: git does not know the revision " +
                   quote(Revision) + "; check its name, or get it with " +
                   quote(("git fetch origin " + Branch).str()));
}

Expected<Changes> changesSince(StringRef Revision, StringRef Directory) {
  Changes Result;
  if (Error Failure = runGit(Directory, {"rev-parse", "--show-toplevel"})
                          .moveInto(Result.Root))
    return makeError("--since needs a git checkout; " +
                     toString(std::move(Failure)));
  Result.Root = canonicalPath(StringRef(Result.Root).rtrim('\n'));
  std::string Commit, Differences, Untracked, Wanted, Blobs;
  if (Error Failure = findCommit(Revision, Result.Root).moveInto(Commit))
    return Failure;
  if (Error Failure =
          joinErrors(runGit(Result.Root,
                            {"diff", "--raw", "-z", "--no-abbrev",
                             "--find-renames", "--no-ext-diff", "--no-relative",
                             "--ignore-submodules=dirty", Commit, "--"})
                         .moveInto(Differences),
                     runGit(Result.Root, {"ls-files", "-z", "--others",
                                          "--exclude-standard"})
                         .moveInto(Untracked)))
    return Failure;

  // Any other file that git does not track may be one that the build made.
  for (StringRef Name : split(Untracked, '\0'))
    if (kindOfFile(Name) == FileKind::Cuda)
      Result.Earlier[absolutePath(Name, Result.Root)] = std::nullopt;

  // ":OLDMODE NEWMODE OLDBLOB NEWBLOB STATUS", then a path, or two for a
  // rename.
  std::vector<std::string> Paths;
  for (StringRef Rest = Differences; !Rest.empty();) {
    auto Next = [&] {
      return std::exchange(Rest, Rest.split('\0').second).split('\0').first;
    };
    SmallVector<StringRef> Fields = to_vector(split(Next(), ' '));
    Fields.resize(5);
    std::string Old = absolutePath(Next(), Result.Root);
    if (Fields[4].starts_with("R")) {
      std::string New = absolutePath(Next(), Result.Root);
      Result.Earlier.try_emplace(New);
      Result.Renamed[New] = Old;
    }
    if (Fields[0] == ":160000")
      Result.Submodules.push_back(Old);
    else if (Fields[0] == ":000000" && Fields[1].starts_with("100"))
      Result.Earlier[Old] = std::nullopt;
    if (!Fields[0].starts_with(":100"))
      continue;
    Paths.push_back(Old);
    Wanted += (Fields[2] + "\n").str();
  }

  // Each is "BLOB blob SIZE", a new line, the contents and another.
  if (Error Failure =
          runGit(Result.Root, {"cat-file", "--batch"}, Wanted).moveInto(Blobs))
    return Failure;
  StringRef Rest = Blobs;
  for (const std::string &Path : Paths) {
    auto [Head, Body] = Rest.split('\n');
    size_t Size = 0;
    if (Head.rsplit(' ').second.getAsInteger(10, Size))
      return makeError("--since: this clone lacks " + quote(displayPath(Path)) +
                       " as it was at " + quote(Revision) +
                       "; get it with 'git fetch --refetch'");
    Result.Earlier[Path] = Body.take_front(Size).str();
    Rest = Body.substr(Size + 1);
  }
  return Result;
}

bool wasTracked(StringRef Path) {
  std::string Absolute = canonicalPath(Path), Root = projectRootOf(Absolute);
  auto Has = [&](ArrayRef<StringRef> Arguments) {
    return !expectedToOptional(runGit(Root, Arguments)).value_or("").empty();
  };
  return Has({"ls-files", "--", Absolute}) ||
         Has({"rev-list", "-1", "--all", "--", Absolute});
}

} // namespace cmem
