//===- DeviceBodies.cpp - Device functions, told by their tokens ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DeviceBodies.h"
#include "clang/Lex/Token.h"

using namespace clang;

namespace cmem {

void DeviceBodies::add(const Token &T, StringRef Text, bool InAttribute) {
  if (Now.Braces) {
    Now.Braces += T.is(tok::l_brace) - T.is(tok::r_brace);
    Launches |= T.is(tok::lesslessless);
    if (T.is(tok::l_paren) && Declared.contains(Previous))
      Called.insert(Previous);
  } else if (InAttribute) {
    Now.IsDevice |= Text == "device" || Text == "global";
    Now.HostMayUse |= Text == "host";
  } else if (T.isOneOf(tok::l_brace, tok::r_brace, tok::semi)) {
    bool IsFunction = Now.IsDevice && !Now.Function.empty();
    if (IsFunction)
      (T.is(tok::semi) ? Declared : Defined).insert(Now.Function);
    Now = {T.is(tok::l_brace) && IsFunction && !Now.HostMayUse};
  } else {
    if (T.is(tok::l_paren) && Now.Function.empty())
      Now.Function = Previous;
    Now.HostMayUse |= T.isOneOf(tok::equal, tok::kw_constexpr, tok::kw_auto);
  }
  Previous = Text;
}

std::vector<std::string> DeviceBodies::imports() const {
  std::vector<std::string> Names;
  for (StringRef Name : Called.keys())
    if (!Defined.contains(Name))
      Names.push_back(Name.str());
  llvm::sort(Names);
  return Names;
}

} // namespace cmem
