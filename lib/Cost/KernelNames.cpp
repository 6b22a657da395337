//===- KernelNames.cpp - One kernel under several spellings ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "KernelNames.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cmem {

static std::string replaceAll(const char *Pattern, StringRef By,
                              std::string Text) {
  for (Regex Search(Pattern); Search.match(Text);)
    Text = Search.sub(By, Text);
  return Text;
}

/// Takes the bracketed end off \p Text, and gives what is inside.
static StringRef takeBrackets(StringRef &Text, char Open, char Close) {
  int Depth = 0;
  for (size_t At = Text.size(); At-- && Text.back() == Close;) {
    Depth += (Text[At] == Close) - (Text[At] == Open);
    if (!Depth) {
      StringRef Inside = Text.slice(At + 1, Text.size() - 1);
      Text = Text.take_front(At);
      return Inside;
    }
  }
  return "";
}

/// Without casts, suffixes, `const` and spaces, and with numbers for truths.
static std::string plain(StringRef List) {
  std::string Text = replaceAll("\\([A-Za-z_: 0-9]+\\)(-?[0-9])", "\\1",
                                "," + List.str() + ",");
  Text = replaceAll("([^A-Za-z_0-9])(const|__restrict|restrict)([^A-Za-z_0-9])",
                    "\\1\\3", Text);
  erase(Text, ' ');
  Text = replaceAll("([<,]-?[0-9]+)[ulUL]+([>,])", "\\1\\2", Text);
  Text = replaceAll("([<,])true([>,])", "\\g<1>1\\2", Text);
  Text = replaceAll("([<,])false([>,])", "\\g<1>0\\2", Text);
  return Text.substr(1, Text.size() - 2);
}

KernelName::KernelName(StringRef Spelling) {
  // Under -rdc, nvcc puts the unit's name before a static kernel's.
  if (Spelling.starts_with("__nv_static_") && Spelling.contains("__Z"))
    Spelling = Spelling.substr(Spelling.rfind("__Z") + 1);
  std::string Text =
      replaceAll("^void |(\\(anonymous "
                 "namespace\\)|<?unnamed>|_GLOBAL__N_[A-Za-z0-9_]*)::",
                 "", demangle(Spelling.str()));
  StringRef Name = StringRef(Text).trim();
  Parameters = plain(takeBrackets(Name, '(', ')'));
  Display = Name;
  Arguments = plain(takeBrackets(Name, '<', '>'));
  Qualified = Name;
}

unsigned KernelName::fit(const KernelName &Known) const {
  if (!StringRef("::" + Known.Qualified).ends_with("::" + Qualified) ||
      (!Arguments.empty() && Arguments != Known.Arguments))
    return 0;
  return 1 + 2 * (Qualified == Known.Qualified) +
         (Parameters == Known.Parameters);
}

} // namespace cmem
