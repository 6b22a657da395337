//===- FileOwner.cpp - Whose a header is ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FileOwner.h"
#include "cmem/Build/Toolkit.h"
#include "cmem/Frontend/Arguments.h"
#include "cmem/Support/Files.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"

namespace cmem {

namespace {
struct DirectoryKind {
  bool IsToolkit = false, HoldsSomeToolkit = false, IsPlatform = false;
};
} // namespace

static DirectoryKind classify(StringRef Directory) {
  static llvm::StringMap<DirectoryKind> Known;
  auto [Found, IsNew] = Known.try_emplace(Directory);
  auto Holds = [&](StringRef Name) {
    return llvm::sys::fs::exists(Directory + "/" + Name);
  };
  DirectoryKind &Kind = Found->second;
  if (!IsNew)
    return Kind;
  Kind.IsPlatform = Holds("stdlib.h") || Holds("bits") || Holds("stdint-gcc.h");
  Kind.IsToolkit = isWithin(Directory, BuiltinDirectory) ||
                   Holds("nvcc_prelude.h") ||
                   Holds("__clang_cuda_runtime_wrapper.h") ||
                   (!Kind.IsPlatform && holdsToolkitHeaders(Directory));
  Kind.HoldsSomeToolkit = holdsToolkitHeaders(Directory) ||
                          Holds("curand_kernel.h") || Holds("cuda/std/version");
  return Kind;
}

FileOwner::FileOwner(const clang::HeaderSearchOptions &Search) {
  for (const auto &Entry : Search.UserEntries) {
    DirectoryKind Kind = classify(Entry.Path);
    if (Kind.IsToolkit || Kind.HoldsSomeToolkit)
      (Kind.IsToolkit ? Toolkit : Mixed).push_back(Entry.Path);
    if (Kind.IsPlatform)
      Platform.push_back(Entry.Path);
  }
}

static bool looksLikeToolkit(StringRef Name) {
  constexpr StringRef Prefixes[] = {"cuda",
                                    "cub/",
                                    "curand",
                                    "cuComplex",
                                    "nv/",
                                    "host_",
                                    "common_functions",
                                    "crt/",
                                    "thrust/",
                                    "cooperative_groups",
                                    "sm_",
                                    "device_",
                                    "driver_",
                                    "vector_",
                                    "surface_",
                                    "texture_",
                                    "channel_",
                                    "builtin_",
                                    "library_",
                                    "math_",
                                    "mma.h"};
  return llvm::any_of(Prefixes,
                      [&](StringRef P) { return Name.starts_with(P); });
}

Owner FileOwner::of(StringRef Name, bool IsSystem) const {
  if (!IsSystem)
    return Owner::User;
  for (StringRef Directory : Toolkit)
    if (isWithin(Name, Directory))
      return Owner::Toolkit;
  for (StringRef Directory : Mixed)
    if (isWithin(Name, Directory) &&
        looksLikeToolkit(Name.substr(Directory.size()).ltrim('/')))
      return Owner::Toolkit;
  for (StringRef Directory : Platform)
    if (isWithin(Name, Directory))
      return Owner::Platform;
  return Owner::Library;
}

} // namespace cmem
