//===- Writing.cpp - Writes that leave the old file or the new ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Support/Writing.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <csignal>
#include <list>
#include <sys/xattr.h>
#include <unistd.h>

using namespace llvm;

namespace cmem {
namespace {

/// Puts off signals, so that none leaves a draft behind. A write past the size
/// limit then fails, as on a full disk.
class Uninterrupted {
public:
  Uninterrupted() : SizeHandler(signal(SIGXFSZ, SIG_IGN)) {
    sigset_t Held;
    sigemptyset(&Held);
    for (int Signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM})
      sigaddset(&Held, Signal);
    pthread_sigmask(SIG_BLOCK, &Held, &Before);
  }
  ~Uninterrupted() {
    pthread_sigmask(SIG_SETMASK, &Before, nullptr);
    signal(SIGXFSZ, SizeHandler);
  }

private:
  sighandler_t SizeHandler;
  sigset_t Before;
};

/// New contents beside their target. Removed unless committed.
class Draft {
public:
  explicit Draft(StringRef Path) : Target(canonicalPath(Path)) {}
  Draft(const Draft &) = delete;
  ~Draft() {
    if (!Name.empty())
      unlink(Name.c_str());
  }

  std::error_code write(StringRef Contents, bool Waits);
  std::error_code commit();

  std::string Target;
  bool KeepsOwner = true;

private:
  SmallString<256> Name;
};

} // namespace

static std::error_code send(raw_fd_ostream &Stream, StringRef Contents) {
  Stream << Contents;
  Stream.flush();
  std::error_code Failure = Stream.error();
  Stream.clear_error();
  return Failure;
}

std::error_code Draft::write(StringRef Contents, bool Waits) {
  int File = 0;
  SmallString<256> Made;
  if (std::error_code Failure = sys::fs::createUniqueFile(
          sys::path::parent_path(Target) + "/.cmem-tidy-%%%%%%%%", File, Made))
    return Failure;
  Name = Made;
  raw_fd_ostream Stream(File, /*shouldClose=*/false);
  std::error_code Failure = send(Stream, Contents);
  if (sys::fs::file_status Old; !Failure && !sys::fs::status(Target, Old)) {
    KeepsOwner = !fchown(File, Old.getUser(), Old.getGroup());
    // Some file systems have no modes or access lists to keep.
    [[maybe_unused]] std::error_code Ignored =
        sys::fs::setPermissions(File, Old.permissions());
    constexpr const char *AccessList = "system.posix_acl_access";
    char List[4096];
    if (ssize_t Size = getxattr(Target.c_str(), AccessList, List, sizeof List);
        Size > 0)
      fsetxattr(File, AccessList, List, Size, 0);
  }
  if (!Failure && Waits && fsync(File) && errno != EINVAL)
    Failure = errnoAsErrorCode();
  if (close(File) && !Failure)
    Failure = errnoAsErrorCode();
  return Failure;
}

std::error_code Draft::commit() {
  std::error_code Failure = sys::fs::rename(Name, Target);
  if (!Failure)
    Name.clear();
  return Failure;
}

static Error refuse(StringRef Path, const Twine &Why) {
  return makeError("cannot write " + quote(displayPath(Path)) + ": " + Why);
}

static Error replace(StringRef Path, StringRef Contents, bool Waits) {
  std::error_code Failure;
  // A device or a pipe must be written to, not replaced.
  if (sys::fs::exists(Path) && !sys::fs::is_regular_file(Path)) {
    raw_fd_ostream Stream(Path, Failure);
    Failure = Failure ? Failure : send(Stream, Contents);
  } else {
    Uninterrupted Guard;
    Draft New(Path);
    Failure = New.write(Contents, Waits);
    Failure = Failure ? Failure : New.commit();
  }
  return Failure ? refuse(Path, Failure.message()) : Error::success();
}

Error writeFile(StringRef Path, StringRef Contents) {
  return replace(Path, Contents, /*Waits=*/true);
}

Error writeScratchFile(StringRef Path, StringRef Contents) {
  return replace(Path, Contents, /*Waits=*/false);
}

Error rewriteFiles(const std::map<std::string, std::string> &Contents) {
  Uninterrupted Guard;
  // The old contents are drafted too, so that going back needs no room.
  std::list<Draft> New, Old;
  for (const auto &[Path, Text] : Contents) {
    auto Before = readFile(Path);
    if (!Before)
      return Before.takeError();
    if (!sys::fs::can_write(Path))
      return refuse(Path, "it is read-only");
    if (sys::fs::file_status Stat;
        !sys::fs::status(Path, Stat) && Stat.getLinkCount() > 1)
      return refuse(Path, "its other hard links would keep the old text");
    std::error_code Failure = New.emplace_back(Path).write(Text, true);
    if (!Failure && Contents.size() > 1)
      Failure = Old.emplace_back(Path).write((*Before)->getBuffer(), true);
    if (Failure)
      return refuse(Path, Failure.message());
    if (!New.back().KeepsOwner)
      return refuse(Path, "it would lose its owner or its group");
  }
  for (auto [Done, Next] : enumerate(New)) {
    std::error_code Failure = Next.commit();
    if (!Failure)
      continue;
    std::string Why = Failure.message();
    for (Draft &Undo : make_range(Old.begin(), std::next(Old.begin(), Done)))
      if (Undo.commit())
        Why += "; " + quote(displayPath(Undo.Target)) + " stays changed";
    return refuse(Next.Target, Why);
  }
  return Error::success();
}

} // namespace cmem
