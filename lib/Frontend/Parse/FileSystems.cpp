//===- FileSystems.cpp - The files as Clang is shown them -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FileSystems.h"
#include "Dialect.h"
#include "cmem/Frontend/Arguments.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Overlay.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cmem {

/// Clang's source locations run out at 2 GB in all.
constexpr uint64_t MaxSourceBytes = 256 << 20;

namespace {
class MemoryFile : public vfs::File {
public:
  MemoryFile(const vfs::Status &OnDisk, std::string Text)
      : Stat(vfs::Status::copyWithNewSize(OnDisk, Text.size())),
        Text(std::move(Text)) {}

  ErrorOr<vfs::Status> status() override { return Stat; }
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &Name, int64_t,
                                                   bool, bool) override {
    return MemoryBuffer::getMemBufferCopy(Text, Name);
  }
  std::error_code close() override { return {}; }

private:
  vfs::Status Stat;
  std::string Text;
};
} // namespace

/// cuRAND's skip-ahead matrices take longer to parse than most units. They are
/// mutable and state their sizes, so no result depends on their values.
static std::string withoutTableValues(StringRef Text) {
  constexpr StringRef Opening = "] = {";
  std::string Result;
  for (size_t At; (At = Text.find(Opening)) != StringRef::npos;) {
    StringRef Head = Text.take_front(At + Opening.size());
    StringRef Values = Text.slice(Head.size(), Text.find("};", At));
    StringRef Declarator = Head.substr(Head.rfind('\n') + 1);
    Result += Head;
    Result += Declarator.contains("const") || Declarator.contains("[]")
                  ? Values.str()
                  : "1" + std::string(Values.count('\n'), '\n');
    Text = Text.drop_front(Head.size() + Values.size());
  }
  return Result + Text.str();
}

DialectFileSystem::DialectFileSystem() : ProxyFileSystem(sourceFiles()) {}

StringRef DialectFileSystem::digestOf(StringRef Path) {
  std::string Absolute = absolutePath(Path);
  if (auto Found = Digests.find(Absolute); Found != Digests.end())
    return Found->second;
  ErrorOr<vfs::Status> Stat = status(Absolute);
  auto Found = Stat ? ByIdentity.find(Stat->getUniqueID()) : ByIdentity.end();
  return Found == ByIdentity.end()
             ? ""
             : StringRef(Digests[Absolute] = Found->second);
}

ErrorOr<std::unique_ptr<vfs::File>>
DialectFileSystem::openFileForRead(const Twine &Name) {
  std::string Path = absolutePath(Name.str());
  ErrorOr<vfs::Status> Stat = status(Name);
  if (!Stat)
    return Stat.getError();
  // Reading a pipe or a device may never end.
  if (!Stat->isRegularFile())
    return make_error_code(Stat->isDirectory() ? std::errc::is_a_directory
                                               : std::errc::not_supported);
  if (Stat->getSize() > MaxSourceBytes)
    return make_error_code(std::errc::file_too_large);
  auto Buffer = getUnderlyingFS().getBufferForFile(Path);
  if (!Buffer)
    return Buffer.getError();

  StringRef Bytes = (*Buffer)->getBuffer();
  ByIdentity[Stat->getUniqueID()] = Digests[Path] = digest(Bytes);
  std::string Text = withoutByteOrderMark(Bytes).str();
  if (is_contained({"curand_precalc.h", "curand_mrg32k3a.h"},
                   sys::path::filename(Path)))
    Text = withoutTableValues(Text);
  else if (!isWithin(Path, resourceDirectory()))
    rewriteUserSource(Text);
  return std::make_unique<MemoryFile>(*Stat, std::move(Text));
}

bool GccFileSystem::hides(const Twine &Path) {
  SmallString<256> Storage;
  StringRef Name = Path.toStringRef(Storage);
  if (!Name.consume_front(resourceDirectory()) ||
      !Name.consume_front("/include/") || !Name.ends_with(".h"))
    return false;
  // Clang's headers include these among themselves.
  if (Name.starts_with("_") || Name.starts_with("cuda_wrappers/") ||
      Name == "stdint.h" || Name == "inttypes.h" || Name == "tgmath.h")
    return false;
  if (getUnderlyingFS().exists(GccHeaders + "/" + Name))
    return false;
  static const StringSet<> X86 = [] {
    StringSet<> Names;
    for (StringRef Umbrella :
         {"immintrin.h", "x86intrin.h", "x86gprintrin.h", "smmintrin.h"})
      if (auto File = MemoryBuffer::getFile(resourceDirectory() + "/include/" +
                                            Umbrella))
        for (StringRef Rest : split((*File)->getBuffer(), '<'))
          Names.insert(Rest.split('>').first);
    return Names;
  }();
  return !X86.contains(Name);
}

ErrorOr<vfs::Status> GccFileSystem::status(const Twine &Path) {
  if (hides(Path))
    return make_error_code(std::errc::no_such_file_or_directory);
  return ProxyFileSystem::status(Path);
}

ErrorOr<std::unique_ptr<vfs::File>>
GccFileSystem::openFileForRead(const Twine &Path) {
  if (hides(Path))
    return make_error_code(std::errc::no_such_file_or_directory);
  return ProxyFileSystem::openFileForRead(Path);
}

ErrorOr<vfs::Status> RecordingFileSystem::status(const Twine &Path) {
  ErrorOr<vfs::Status> Stat = ProxyFileSystem::status(Path);
  if (!Stat || Stat->isRegularFile())
    (Stat ? Opened : Missing).insert(absolutePath(Path.str()));
  return Stat;
}

ErrorOr<std::unique_ptr<vfs::File>>
RecordingFileSystem::openFileForRead(const Twine &Path) {
  auto File = ProxyFileSystem::openFileForRead(Path);
  (File ? Opened : Missing).insert(absolutePath(Path.str()));
  return File;
}

} // namespace cmem
