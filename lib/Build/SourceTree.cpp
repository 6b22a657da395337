//===- SourceTree.cpp - Files of a project with no database ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Build/SourceTree.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Overlay.h"
#include "cmem/Support/Wording.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cmem {

StringRef languageOf(StringRef Path) {
  return StringSwitch<StringRef>(sys::path::extension(Path).lower())
      .Case(".cl", "OpenCL")
      .Case(".hip", "HIP")
      .Case(".cuf", "CUDA Fortran")
      .Case(".ptx", "PTX")
      .Cases({".f", ".for", ".f90", ".f95", ".f03", ".f08"}, "Fortran")
      .Cases({".py", ".pyx", ".ipynb"}, "Python")
      .Case(".jl", "Julia")
      .Case(".rs", "Rust")
      .Cases({".ll", ".bc"}, "LLVM IR")
      .Cases({".o", ".obj", ".a", ".so", ".cubin", ".fatbin"}, "built code")
      .Default("");
}

FileKind kindOfFile(StringRef Path) {
  if (StringRef Language = languageOf(Path); !Language.empty())
    return is_contained({"OpenCL", "HIP", "CUDA Fortran", "PTX"}, Language)
               ? FileKind::OtherGpuSource
               : FileKind::Foreign;
  return StringSwitch<FileKind>(sys::path::extension(Path))
      .Case(".cu", FileKind::Cuda)
      .Cases({".c", ".cc", ".cpp", ".cxx", ".c++", ".C"}, FileKind::Host)
      .Cases({".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl", ".inc", ".ipp",
              ".tcc", ".def"},
             FileKind::Header)
      .Default(FileKind::Other);
}

Expected<bool> matchesGlob(ArrayRef<std::string> Patterns, StringRef File) {
  for (StringRef Pattern : Patterns) {
    StringRef Core = Pattern.rtrim('/');
    Core.consume_front("./");
    for (StringRef Below : {"", "/*"}) {
      std::string Whole =
          ((Core.starts_with("/") ? "" : "*/") + Core + Below).str();
      Expected<GlobPattern> Glob = GlobPattern::create(Whole);
      if (!Glob)
        return makeError(quote(Pattern) +
                         " is not a glob: " + toString(Glob.takeError()));
      if (Glob->match(File))
        return true;
    }
  }
  return false;
}

static Error collect(const std::string &Directory, StringSet<> &Entered,
                     std::vector<std::string> &Files, size_t Most) {
  if (Files.size() > Most)
    return makeError("there are more than " + counted(Most, "file"));
  if (!Entered.insert(canonicalPath(Directory)).second)
    return Error::success();
  std::error_code Failure;
  std::vector<std::string> Directories;
  for (sys::fs::directory_iterator Entry(Directory, Failure), End;
       Entry != End && !Failure; Entry.increment(Failure)) {
    StringRef Name = sys::path::filename(Entry->path());
    if (Name.starts_with(".") || Name == "CMakeFiles")
      continue;
    bool IsFile = Entry->type() == sys::fs::file_type::regular_file;
    (!IsFile && sys::fs::is_directory(Entry->path()) ? Directories : Files)
        .push_back(Entry->path());
  }
  if (Failure)
    return makeError("cannot list " + quote(displayPath(Directory)) + ": " +
                     Failure.message());
  sort(Directories);
  // An environment in the checkout may hold this tool, and Clang's headers.
  erase_if(Directories, [](const std::string &Below) {
    return sys::fs::exists(Below + "/pyvenv.cfg") ||
           sys::fs::exists(Below + "/conda-meta");
  });
  for (const std::string &Below : Directories)
    if (Error Inner = collect(Below, Entered, Files, Most))
      return Inner;
  return Error::success();
}

/// Adds and drops what the overlay has where \p IsListed says, and sorts.
static void applyOverlay(std::vector<std::string> &Files,
                         function_ref<bool(StringRef)> IsListed) {
  const Overlay &Shown = shownOverlay();
  erase_if(Files, [&](const std::string &Path) { return Shown.count(Path); });
  for (const auto &[Path, Text] : Shown)
    if (Text && IsListed(Path))
      Files.push_back(Path);
  sort(Files);
}

Expected<std::vector<std::string>> listFiles(StringRef Root, size_t Most) {
  std::vector<std::string> Files;
  StringSet<> Entered;
  if (Error Failure = collect(Root.str(), Entered, Files, Most))
    return Failure;
  applyOverlay(Files, [&](StringRef Path) {
    return isWithin(Path, Root) && !Path.drop_front(Root.size()).contains("/.");
  });
  return Files;
}

std::vector<std::string> sourcesIn(StringRef Directory) {
  std::vector<std::string> Files;
  std::error_code Failure;
  for (sys::fs::directory_iterator Next(Directory, Failure), End;
       Next != End && !Failure; Next.increment(Failure))
    if (kindOfFile(Next->path()) <= FileKind::Host)
      Files.push_back(Next->path());
  applyOverlay(Files, [&](StringRef Path) {
    return sys::path::parent_path(Path) == Directory &&
           kindOfFile(Path) <= FileKind::Host;
  });
  return Files;
}

bool mayHoldCuda(StringRef Path) {
  FileKind Kind = kindOfFile(Path);
  if (sys::fs::is_directory(Path) || Kind == FileKind::Cuda ||
      Kind == FileKind::OtherGpuSource)
    return true;
  bool IsProse =
      is_contained({".md", ".rst", ".txt", ".html", ".json", ".yml", ".yaml"},
                   sys::path::extension(Path));
  auto File = Kind != FileKind::Foreign && !IsProse
                  ? expectedToOptional(readFile(Path, /*Maps=*/true))
                  : std::nullopt;
  return File &&
         any_of(ArrayRef<StringRef>{"__constant__", "__device__", "__global__"},
                [&](StringRef Word) {
                  return (*File)->getBuffer().contains(Word);
                });
}

std::string projectRootOf(StringRef Directory) {
  for (StringRef Up = Directory; !Up.empty(); Up = sys::path::parent_path(Up))
    if (sys::fs::exists(Up + "/.git"))
      return Up.str();
  bool IsBelow =
      isWithin(Directory, workingDirectory()) && workingDirectory() != "/";
  return IsBelow ? workingDirectory() : Directory.str();
}

} // namespace cmem
