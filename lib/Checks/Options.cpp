//===- Options.cpp - The options of the checks ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Checks/Options.h"
#include "cmem/Checks/Checks.h"
#include "cmem/Support/Wording.h"

namespace cmem {

namespace {
struct NumberOption {
  StringRef Key;
  uint64_t CheckOptions::*Member;
  uint64_t Least, Most;
};
} // namespace

constexpr NumberOption Numbers[] = {
    {"cmem-budget.Limit", &CheckOptions::Limit, 1, UINT32_MAX},
    {"cmem-budget.WarnPercent", &CheckOptions::WarnPercent, 0, 100},
    {"cmem-divergent-read.MinWays", &CheckOptions::ReadWays, 2, 32},
    {"cmem-divergent-parameter.MinWays", &CheckOptions::ParameterWays, 2, 32},
};

Error CheckOptions::set(StringRef Key, StringRef Value) {
  auto Refuse = [&](const Twine &Wanted) {
    return makeError("option " + quote(Key) + " is " + quote(Value) +
                     ", but must be " + Wanted);
  };
  for (const NumberOption &Option : Numbers) {
    uint64_t &Number = this->*Option.Member;
    if (Key != Option.Key)
      continue;
    if (Value.getAsInteger(10, Number) || Number < Option.Least ||
        Number > Option.Most)
      return Refuse("a number from " + Twine(Option.Least) + " to " +
                    Twine(Option.Most));
    return Error::success();
  }
  if (Key == "cmem-total.MaxTotal")
    return Value.getAsInteger(10, MaxTotal.emplace())
               ? Refuse("a number of bytes")
               : Error::success();

  // These hold for all checks, so any check's name, or none, may precede them.
  auto [Check, Name] = Key.split('.');
  if (Name.empty() || findCheck(Check)) {
    Name = Name.empty() ? Key : Name;
    if (Name == "Compiler" && Value != "nvcc" && Value != "clang")
      return Refuse("'nvcc' or 'clang'");
    if (Name == "Compiler")
      Rules = Value == "nvcc" ? Compiler::Nvcc : Compiler::Clang;
    else if (Name == "Links")
      Links = Value;
    else if (Name == "SummaryDirectory")
      SummaryDirectory = Value;
    if (llvm::is_contained({"Compiler", "Links", "SummaryDirectory"}, Name))
      return Error::success();
  }
  return Key.starts_with("cmem-")
             ? makeError("unknown option " + quote(Key) +
                         "; --dump-config shows the options")
             : Error::success();
}

std::map<std::string, std::string>
CheckOptions::valuesOf(StringRef Check) const {
  std::map<std::string, std::string> Values;
  for (const NumberOption &Option : Numbers)
    if (Option.Key.split('.').first == Check)
      Values[Option.Key.str()] = std::to_string(this->*Option.Member);
  return Values;
}

} // namespace cmem
