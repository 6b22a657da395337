//===- FileSystems.cpp - The files as Clang is shown them -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FileSystems.h"
#include "Dialect.h"
#include "cmem/Frontend/Arguments.h"
#include "cmem/Support/Files.h"

using namespace llvm;

namespace cmem {

/// Clang's source locations run out at 2 GB in all.
constexpr uint64_t MaxSourceBytes = 256 << 20;

namespace {
class MemoryFile : public vfs::File {
public:
  MemoryFile(const vfs::Status &OnDisk, std::string Text)
      : Facts(vfs::Status::copyWithNewSize(OnDisk, Text.size())),
        Text(std::move(Text)) {}

  ErrorOr<vfs::Status> status() override { return Facts; }
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &Name, int64_t,
                                                   bool, bool) override {
    return MemoryBuffer::getMemBufferCopy(Text, Name);
  }
  std::error_code close() override { return {}; }

private:
  vfs::Status Facts;
  std::string Text;
};
} // namespace

DialectFileSystem::DialectFileSystem()
    : ProxyFileSystem(vfs::createPhysicalFileSystem()) {}

void DialectFileSystem::addToolkit(StringRef Root) {
  ToolkitDirectories.insert((Root + "/include").str());
  ToolkitDirectories.insert(canonicalPath("include", Root));
}

StringRef DialectFileSystem::digestOf(StringRef Path) const {
  auto Found = Digests.find(absolutePath(Path));
  return Found == Digests.end() ? "" : StringRef(Found->second);
}

ErrorOr<std::unique_ptr<vfs::File>>
DialectFileSystem::openFileForRead(const Twine &Name) {
  std::string Path = absolutePath(Name.str());
  if (StringRef(Path).ends_with(".pch"))
    return ProxyFileSystem::openFileForRead(Name);
  ErrorOr<vfs::Status> Facts = status(Name);
  if (!Facts)
    return Facts.getError();
  // Reading a pipe or a device may never end.
  if (!Facts->isRegularFile())
    return make_error_code(Facts->isDirectory() ? std::errc::is_a_directory
                                                : std::errc::not_supported);
  if (Facts->getSize() > MaxSourceBytes)
    return make_error_code(std::errc::file_too_large);
  auto Buffer = getUnderlyingFS().getBufferForFile(Path);
  if (!Buffer)
    return Buffer.getError();

  StringRef Bytes = (*Buffer)->getBuffer();
  Digests[Path] = digest(Bytes);
  std::string Text = withoutByteOrderMark(Bytes).str();
  if (any_of(ToolkitDirectories.keys(),
             [&](StringRef Directory) { return isWithin(Path, Directory); }))
    rewriteToolkitHeader(Text);
  else if (!isWithin(Path, resourceDirectory()))
    rewriteUserSource(Text);
  return std::make_unique<MemoryFile>(*Facts, std::move(Text));
}

ErrorOr<vfs::Status> RecordingFileSystem::status(const Twine &Path) {
  ErrorOr<vfs::Status> Facts = ProxyFileSystem::status(Path);
  if (!Facts || Facts->isRegularFile())
    (Facts ? Opened : Missing).insert(absolutePath(Path.str()));
  return Facts;
}

ErrorOr<std::unique_ptr<vfs::File>>
RecordingFileSystem::openFileForRead(const Twine &Path) {
  auto File = ProxyFileSystem::openFileForRead(Path);
  (File ? Opened : Missing).insert(absolutePath(Path.str()));
  return File;
}

} // namespace cmem
