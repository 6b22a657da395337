//===- Wording.cpp - Numbers and names in messages ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Support/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

namespace cmem {

std::string grouped(uint64_t Number) { return llvm::formatv("{0:N}", Number); }

std::string rounded(double Number) {
  if (Number < 0.0001)
    return Number > 0 ? "under 0.0001" : "0";
  int Exponent = int(std::floor(std::log10(Number))) - 1;
  double Unit = std::pow(10, Exponent);
  if (Exponent >= 0)
    return grouped(uint64_t(std::min(std::round(Number / Unit) * Unit, 1e18)));
  std::string Digits;
  llvm::raw_string_ostream(Digits) << llvm::format("%.*f", -Exponent, Number);
  return StringRef(Digits).rtrim('0').rtrim('.').str();
}

std::string signedChange(int64_t Change) {
  return (Change < 0 ? "-" : "+") + grouped(std::abs(Change));
}

std::string counted(uint64_t Number, StringRef Noun) {
  StringRef Ending = Number == 1 ? "" : Noun.ends_with("s") ? "es" : "s";
  return (grouped(Number) + " " + Noun + Ending).str();
}

std::string quote(StringRef Name) { return ("'" + Name + "'").str(); }

std::string listed(ArrayRef<std::string> Items, size_t Most) {
  if (Items.size() > Most)
    return llvm::join(Items.take_front(Most), ", ") + " and " +
           grouped(Items.size() - Most) + " more";
  if (Items.size() < 2)
    return llvm::join(Items, "");
  return llvm::join(Items.drop_back(), ", ") + " and " + Items.back();
}

} // namespace cmem
