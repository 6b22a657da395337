//===- Mentions.cpp - Names in text that was not parsed -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Frontend/Mentions.h"
#include "cmem/Frontend/RawTokens.h"
#include "cmem/Support/Files.h"

namespace cmem {

Mentions::Entry &Mentions::load(StringRef File) {
  auto [Found, IsNew] = Files.try_emplace(File);
  if (IsNew)
    if (auto Buffer = llvm::expectedToOptional(readFile(File)))
      Found->second.Text = withoutByteOrderMark((*Buffer)->getBuffer());
  return Found->second;
}

StringRef Mentions::textOf(StringRef File) { return load(File).Text; }

bool Mentions::has(StringRef File, StringRef Name, unsigned Kinds) {
  Entry &Loaded = load(File);
  if (Loaded.Words.empty() && StringRef(Loaded.Text).contains(Name)) {
    StringRef Previous;
    forEachRawToken(Loaded.Text, [&](const RawToken &T) {
      if (T.What == RawToken::Identifier)
        Loaded.Words[T.Text] |= Previous == "void" ? Declared : Used;
      else if (T.What == RawToken::String)
        Loaded.Words[T.Text.substr(T.Text.rfind(':') + 1).trim('"')] |= Quoted;
      Previous = T.Text;
    });
  }
  return Loaded.Words.lookup(Name) & Kinds;
}

} // namespace cmem
