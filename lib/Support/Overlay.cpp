//===- Overlay.cpp - The checkout as it once was --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Support/Overlay.h"
#include "cmem/Support/Files.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;

namespace cmem {

namespace {

class OverlaidFiles : public vfs::ProxyFileSystem {
public:
  explicit OverlaidFiles(Overlay Given)
      : ProxyFileSystem(vfs::getRealFileSystem()), Files(std::move(Given)) {
    for (const auto &[Path, Text] : Files)
      if (Text)
        Earlier.addFile(Path, 0, MemoryBuffer::getMemBuffer(*Text, Path));
  }

  ErrorOr<vfs::Status> status(const Twine &Name) override {
    ErrorOr<vfs::Status> Stat = ProxyFileSystem::status(Name);
    // A directory that is gone may have held files too.
    if (std::string Path = pathOf(Name);
        Files.count(Path) || (!Stat && !Files.empty()))
      if ((Stat = Earlier.status(Path)))
        return vfs::Status::copyWithNewName(*Stat, Name);
    return Stat;
  }
  bool exists(const Twine &Name) override { return bool(status(Name)); }
  ErrorOr<std::unique_ptr<vfs::File>>
  openFileForRead(const Twine &Name) override {
    std::string Path = pathOf(Name);
    return Files.count(Path)
               ? vfs::File::getWithPath(Earlier.openFileForRead(Path), Name)
               : ProxyFileSystem::openFileForRead(Name);
  }

  const Overlay Files;

private:
  std::string pathOf(const Twine &Name) const {
    return Files.empty() ? "" : canonicalPath(Name.str());
  }

  vfs::InMemoryFileSystem Earlier;
};

} // namespace

static IntrusiveRefCntPtr<OverlaidFiles> &shown() {
  static auto Current = makeIntrusiveRefCnt<OverlaidFiles>(Overlay());
  return Current;
}

void showOverlay(Overlay Files) {
  shown() = makeIntrusiveRefCnt<OverlaidFiles>(std::move(Files));
}

const Overlay &shownOverlay() { return shown()->Files; }

IntrusiveRefCntPtr<vfs::FileSystem> sourceFiles() {
  return shownOverlay().empty() ? IntrusiveRefCntPtr<vfs::FileSystem>(
                                      vfs::createPhysicalFileSystem())
                                : shown();
}

bool isSourceFile(StringRef Path) {
  ErrorOr<vfs::Status> Stat = shown()->status(Path);
  return Stat && Stat->isRegularFile();
}

} // namespace cmem
