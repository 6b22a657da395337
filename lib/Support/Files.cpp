//===- Files.cpp - Paths, and reading -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Support/Files.h"
#include "cmem/Support/Overlay.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace cmem {

const std::string &workingDirectory() {
  static const std::string Directory = canonicalPath(".", "");
  return Directory;
}

std::string absolutePath(StringRef Path, StringRef Base) {
  SmallString<256> Result(sys::path::is_absolute(Path) ? "" : Base);
  sys::path::append(Result, Path);
  if (sys::path::is_absolute(Result))
    sys::path::remove_dots(Result);
  return std::string(Result);
}

std::string canonicalPath(StringRef Path, StringRef Base) {
  std::string Absolute = absolutePath(Path, Base);
  SmallString<256> Result;
  // Objects that are not built yet have no real path.
  if (sys::fs::real_path(Absolute, Result)) {
    Result = Absolute;
    sys::path::remove_dots(Result, /*remove_dot_dot=*/true);
  }
  return std::string(Result);
}

bool isWithin(StringRef Path, StringRef Directory) {
  return Path.consume_front(Directory.rtrim('/')) &&
         (Path.empty() || Path.front() == '/');
}

std::string displayPath(StringRef Path) {
  if (Path == workingDirectory())
    return ".";
  if (isWithin(Path, workingDirectory()))
    Path = Path.drop_front(workingDirectory().size()).ltrim('/');
  return Path.str();
}

Expected<std::unique_ptr<MemoryBuffer>> readFile(StringRef Path, bool Maps) {
  auto Buffer =
      shownOverlay().empty()
          ? MemoryBuffer::getFile(Path, /*IsText=*/false,
                                  /*RequiresNullTerminator=*/true,
                                  /*IsVolatile=*/!Maps)
          : sourceFiles()->getBufferForFile(Path, /*FileSize=*/-1,
                                            /*RequiresNullTerminator=*/true,
                                            /*IsVolatile=*/!Maps);
  if (!Buffer)
    return makeError("cannot read '" + displayPath(Path) +
                     "': " + Buffer.getError().message());
  return std::move(*Buffer);
}

std::string withoutRoot(StringRef Text, StringRef Root) {
  SmallVector<StringRef> Pieces;
  Text.split(Pieces, Root, Root.size() > 1 ? -1 : 0);
  return join(Pieces, "");
}

StringRef withoutByteOrderMark(StringRef Text) {
  Text.consume_front("\xEF\xBB\xBF");
  return Text;
}

size_t offsetOf(StringRef Text, unsigned Line, unsigned Column) {
  StringRef Rest = Text;
  // As in Clang, a lone carriage return ends a line too.
  for (; Line > 1 && !Rest.empty(); --Line) {
    Rest = Rest.drop_until([](char C) { return C == '\n' || C == '\r'; });
    Rest = Rest.substr(Rest.starts_with("\r\n") ? 2 : 1);
  }
  return Text.size() - Rest.substr(Column - 1).size();
}

std::string digest(StringRef Bytes) {
  XXH128_hash_t Hash = xxh3_128bits(arrayRefFromStringRef(Bytes));
  return utohexstr(Hash.high64, /*LowerCase=*/true, 16) +
         utohexstr(Hash.low64, /*LowerCase=*/true, 16);
}

} // namespace cmem
