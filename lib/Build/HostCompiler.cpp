//===- HostCompiler.cpp - The compiler that nvcc calls --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Build/HostCompiler.h"
#include "cmem/Support/Files.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace cmem {

constexpr StringRef InstallationFlag = "--gcc-install-dir=";

/// GCC's driver holds the paths of its own installation, which end in the major
/// version, and the whole version as a string.
static VersionTuple versionOfGcc(StringRef Path) {
  auto File = expectedToOptional(readFile(Path));
  StringRef Bytes = File ? (*File)->getBuffer() : "";
  if (!Bytes.contains("GCC_EXEC_PREFIX"))
    return {};
  VersionTuple Best;
  for (StringRef Text : split(Bytes, '\0'))
    if (VersionTuple Own; !Text.empty() && isDigit(Text.front()) &&
                          Text.count('.') == 2 && !Own.tryParse(Text) &&
                          Own.getMajor() < 100)
      Best = std::max(Best, Own);
  return Best;
}

/// nvcc looks beside itself before it looks on PATH. A cache of compilations
/// stands in for the next program of its name.
static std::string locateCompiler(StringRef Name, const Toolkit &Kit) {
  if (Name.contains('/') && !StringRef(canonicalPath(Name)).ends_with("ccache"))
    return canonicalPath(Name);
  std::string Places = Kit.Root + "/bin:";
  if (sys::path::filename(sys::path::parent_path(Kit.Root)) == "targets")
    Places += Kit.Root + "/../../bin:";
  Places += sys::Process::GetEnv("PATH").value_or("");
  for (StringRef Place : split(Places, ':'))
    if (std::string Path =
            canonicalPath(sys::path::filename(Name), absolutePath(Place));
        sys::fs::is_regular_file(Path) && !StringRef(Path).ends_with("ccache"))
      return Path;
  return "";
}

static std::vector<std::string> entriesOf(const Twine &Directory) {
  std::vector<std::string> Entries;
  std::error_code Failure;
  for (sys::fs::directory_iterator Next(Directory, Failure), End;
       Next != End && !Failure; Next.increment(Failure))
    Entries.push_back(Next->path());
  sort(Entries);
  return Entries;
}

/// The flags for the newest GCC under \p Prefix that has its C++ headers, and
/// if
/// \p Major is not zero, that version. Clang would take the newest in any case.
static std::vector<std::string> findHeaders(StringRef Prefix, unsigned Major) {
  std::vector<std::string> Found;
  VersionTuple Best;
  for (StringRef Libraries : {"/lib/gcc", "/lib64/gcc"}) {
    for (const std::string &Machine : entriesOf(Prefix + Libraries)) {
      StringRef Triple = sys::path::filename(Machine);
      if (!Triple.contains("linux") ||
          Triple.split('-').first !=
              StringRef(LLVM_HOST_TRIPLE).split('-').first)
        continue;
      for (const std::string &Directory : entriesOf(Machine)) {
        StringRef Name = sys::path::filename(Directory);
        VersionTuple Own;
        if (Own.tryParse(Name) || Own <= Best ||
            (Major && Own.getMajor() != Major) ||
            !(sys::fs::exists(Directory + "/include/c++/cmath") ||
              sys::fs::exists(Prefix + "/include/c++/" + Name + "/cmath") ||
              sys::fs::exists(Prefix + "/" + Triple + "/include/c++/" + Name +
                              "/cmath")))
          continue;
        Best = Own;
        Found = {InstallationFlag.str() + Directory};
        if (std::string Root = (Prefix + "/" + Triple + "/sysroot").str();
            sys::fs::exists(Root + "/usr/include/stdlib.h"))
          Found.push_back("--sysroot=" + Root);
      }
    }
  }
  return Found;
}

const HostCompiler &findHostCompiler(const Flags &Command, const Toolkit &Kit,
                                     StringRef Directory) {
  std::string Name = Command.HostCompiler;
  if (Name.empty())
    Name = sys::Process::GetEnv("NVCC_CCBIN").value_or("gcc");
  if (StringRef(Name).contains('/'))
    Name = absolutePath(Name, Directory);
  if (StringRef(Name).contains('/') && sys::fs::is_directory(Name))
    Name += "/gcc";

  static StringMap<HostCompiler> Known;
  auto [Found, IsNew] = Known.try_emplace(Name + "\n" + Kit.Root);
  HostCompiler &Host = Found->second;
  if (!IsNew)
    return Host;
  std::string Path = locateCompiler(Name, Kit);
  Host.Name = Name;
  Host.IsClang = sys::path::filename(Name).contains("clang") ||
                 sys::path::filename(Path).contains("clang");
  Host.Version = versionOfGcc(Path);
  for (StringRef Each : {Path, Name})
    if (VersionTuple Own;
        Host.Version.empty() && !Own.tryParse(Each.rsplit('-').second))
      Host.Version = Own;
  if (!Path.empty())
    Host.HeaderFlags =
        findHeaders(sys::path::parent_path(sys::path::parent_path(Path)),
                    Host.IsClang ? 0 : Host.Version.getMajor());
  if (Host.HeaderFlags.empty())
    Host.HeaderFlags = findHeaders("/usr", /*Major=*/0);
  return Host;
}

void addHostHeaders(Flags &Command, const HostCompiler &Host) {
  if (none_of(Command.Parser,
              [](StringRef Flag) { return Flag.starts_with("--gcc-"); }))
    Command.Parser.insert(Command.Parser.begin(), Host.HeaderFlags.begin(),
                          Host.HeaderFlags.end());
}

std::string gccHeadersOf(const Flags &Command) {
  for (StringRef Flag : reverse(Command.Parser))
    if (Flag.consume_front(InstallationFlag))
      return (Flag + "/include").str();
  return "";
}

} // namespace cmem
