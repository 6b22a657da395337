//===- Options.cpp - The checks' settings ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Checks/Options.h"
#include "cmem/Checks/Checks.h"
#include "cmem/Support/Wording.h"

namespace cmem {

/// These hold for all checks, so any check's name, or none, may precede them.
constexpr StringRef GeneralOptions[] = {"Compiler", "Links", "Strict",
                                        "SummaryDirectory"};

static std::string keyOf(const CheckInfo &Check, StringRef Option) {
  return (Check.Name + "." + Option).str();
}

Error CheckOptions::set(StringRef Key, StringRef Value) {
  auto Refuse = [&](const Twine &Wanted) {
    return makeError("option " + quote(Key) + " is " + quote(Value) +
                     ", but must be " + Wanted);
  };
  auto [Prefix, Name] = Key.split('.');
  const CheckInfo *Check = findCheck(Prefix);
  for (const OptionInfo &Option :
       Check ? Check->Options : ArrayRef<OptionInfo>()) {
    if (Name != Option.Name)
      continue;
    uint64_t &Number = this->*Option.Member;
    if (!Option.Words.empty()) {
      Number = llvm::find(Option.Words, Value) - Option.Words.begin();
      return Number < Option.Words.size()
                 ? Error::success()
                 : Refuse(llvm::join(
                              llvm::map_range(Option.Words.drop_back(), quote),
                              ", ") +
                          " or " + quote(Option.Words.back()));
    }
    if (Value.getAsInteger(10, Number) || Number < Option.Least ||
        Number > Option.Most)
      return Option.Most == Unlimited
                 ? Refuse("a number of bytes")
                 : Refuse("a number from " + Twine(Option.Least) + " to " +
                          Twine(Option.Most));
    return Error::success();
  }

  Name = Name.empty() ? Key : Check ? Name : "";
  if (Name == "Compiler") {
    if (Value != "nvcc" && Value != "clang")
      return Refuse("'nvcc' or 'clang'");
    Rules = Value == "nvcc" ? Compiler::Nvcc : Compiler::Clang;
  } else if (Name == "Strict") {
    if (Value != "true" && Value != "false")
      return Refuse("'true' or 'false'");
    IsStrict = Value == "true";
  } else if (Name == "Links") {
    Links = Value;
  } else if (Name == "SummaryDirectory") {
    SummaryDirectory = Value;
  } else if (Key.starts_with(CheckPrefix)) {
    return makeError("unknown option " + quote(Key) +
                     "; --dump-config shows the options");
  }
  return Error::success();
}

std::map<std::string, std::string>
CheckOptions::valuesOf(StringRef Check) const {
  std::map<std::string, std::string> Values;
  const CheckInfo &Row = *findCheck(Check);
  for (const OptionInfo &Option : Row.Options)
    if (uint64_t Number = this->*Option.Member; Number != Unlimited)
      Values[keyOf(Row, Option.Name)] = Number < Option.Words.size()
                                            ? Option.Words[Number].str()
                                            : std::to_string(Number);
  return Values;
}

bool CheckOptions::needsParameters() const {
  return llvm::any_of(allChecks(), [&](const CheckInfo &Check) {
    return Check.Needs == CheckInfo::Parameters && Enabled.contains(Check.Name);
  });
}

std::vector<std::string> allOptionKeys() {
  std::vector<std::string> Keys(std::begin(GeneralOptions),
                                std::end(GeneralOptions));
  for (const CheckInfo &Check : allChecks()) {
    for (StringRef Name : GeneralOptions)
      Keys.push_back(keyOf(Check, Name));
    for (const OptionInfo &Option : Check.Options)
      Keys.push_back(keyOf(Check, Option.Name));
  }
  return Keys;
}

std::pair<StringRef, std::string> keyOf(uint64_t CheckOptions::*Member) {
  for (const CheckInfo &Check : allChecks())
    for (const OptionInfo &Option : Check.Options)
      if (Option.Member == Member)
        return {Check.Name, keyOf(Check, Option.Name)};
  llvm_unreachable("each such member is in a check's row");
}

} // namespace cmem
