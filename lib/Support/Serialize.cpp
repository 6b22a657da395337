//===- Serialize.cpp - Plain values to and from JSON ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Support/Serialize.h"
#include "cmem/Support/Wording.h"

namespace cmem {

/// LLVM's parser recurses once per level. No file read here needs 20.
constexpr int MaxJsonDepth = 200;

static bool isNestedTooDeeply(StringRef Text) {
  int Depth = 0;
  bool InString = false;
  for (size_t I = 0; I < Text.size() && Depth <= MaxJsonDepth; ++I) {
    char C = Text[I];
    if (C == '"')
      InString = !InString;
    else if (InString)
      I += C == '\\';
    else
      Depth += (C == '[' || C == '{') - (C == ']' || C == '}');
  }
  return Depth > MaxJsonDepth;
}

Expected<llvm::json::Value> parseJson(StringRef Text, StringRef Name) {
  Text.consume_front("\xEF\xBB\xBF");
  if (isNestedTooDeeply(Text))
    return makeError(quote(Name) + " is nested more than " +
                     Twine(MaxJsonDepth) + " levels deep");
  Expected<llvm::json::Value> Json = llvm::json::parse(Text);
  if (!Json)
    return makeError(quote(Name) +
                     " is not valid JSON: " + toString(Json.takeError()));
  return Json;
}

std::string printJson(const llvm::json::Value &Json, unsigned Indent) {
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  llvm::json::OStream(Stream, Indent).value(Json);
  return Text;
}

} // namespace cmem
