//===- Bank.h - The layout of each constant bank ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// What ptxas and nvlink do with the variables of a unit and of a link. The
/// rules are in docs/bank.md.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_BANK_BANK_H
#define CMEM_BANK_BANK_H

#include "cmem/Link/Linked.h"

namespace cmem {

struct Slot {
  PassRef In;
  const Variable *Var = nullptr;
  uint64_t Offset = 0;
  /// False if the optimiser may remove the variable.
  bool IsCertain = true;
  /// Slots with one number are placed together, at their largest alignment.
  unsigned Section = 0;

  uint64_t end() const;
};

struct Layout {
  std::vector<Slot> Slots;
  uint64_t Bytes = 0;
  /// Equal to Bytes unless the optimiser decides a presence, an alignment or
  /// the order.
  uint64_t Least = 0, Most = 0;
  /// The variables whose presence the source does not settle.
  std::vector<const Variable *> Doubtful;

  /// The first variable that ends past \p Limit.
  const Slot *crossing(uint64_t Limit) const;
};

/// Places \p Slots in their order.
Layout placeInOrder(std::vector<Slot> Slots);

struct TargetLayout {
  Target For;
  Layout Contents;
};

/// In rising order of concern.
enum class Outcome : uint8_t {
  Fits,
  /// Too large at first, but nvlink's second layout fits.
  Rescued,
  /// It depends on the optimiser.
  Unsettled,
  /// Too large, in a build whose tools do not check it here.
  Unchecked,
  Refused,
  /// nvlink dies of a signal.
  Crashes,
};
inline ArrayRef<StringRef> enumNames(Outcome) {
  static constexpr StringRef Names[] = {"fits",      "rescued", "unsettled",
                                        "unchecked", "refused", "crashes"};
  return Names;
}

/// A unit or a device link, for its fullest target.
struct Bank {
  /// Null for a unit.
  const DeviceLink *Link = nullptr;
  std::vector<unsigned> Units;
  Target For;
  Layout First;
  /// What nvlink makes of a link whose first layout is too large.
  std::optional<Layout> Second;
  Outcome Result = Outcome::Fits;
  /// The variable that nvlink dies of.
  const Variable *Fatal = nullptr;
  bool IsFatalLive = false;
  /// It holds only if nvlink drops unused variables, which it does not once any
  /// input lacks device code.
  bool AssumesDropping = false;
  /// Code that was not analysed may add to it.
  bool IsIncomplete = false;
  /// The last layout for each target, oldest first.
  std::vector<TargetLayout> ByTarget;

  const Layout &last() const { return Second ? *Second : First; }
  uint64_t bytes() const { return last().Bytes; }
  /// Nothing if that is not known.
  std::optional<bool> fits() const {
    // Link-time optimisation may drop what is too much.
    if (Result == Outcome::Unchecked && For.IsAssembled)
      return std::nullopt;
    if (Result >= Outcome::Unchecked)
      return false;
    return IsIncomplete || Result == Outcome::Unsettled ? std::nullopt
                                                        : std::optional(true);
  }
};

/// Points into the Codebase that it was made from.
struct Banks {
  /// By the index of the unit, and of the link.
  std::vector<Bank> OfUnits, OfLinks;
  /// The units that are added up: those of the fullest configuration.
  std::vector<unsigned> Summed;
  uint64_t Total = 0;

  /// The links, and the units that are in none.
  std::vector<const Bank *> real() const;
  /// Code that was not analysed may add to Total.
  bool isIncomplete() const {
    return llvm::any_of(real(), std::mem_fn(&Bank::IsIncomplete));
  }
};

Banks layOutBanks(const Linked &Names);

/// \p Own as a part of a device link, where an `extern` takes no room.
Layout asLinked(const Layout &Own);

/// The fullest device link that the build does not name and that could exist.
/// With \p IsLikely, the directories must allow it too. Empty if all fit in
/// one.
std::vector<unsigned> findPossibleLink(const Linked &Link, const Banks &Laid,
                                       bool IsLikely);

/// The gap for links that are not known, if they could matter.
std::optional<Gap> findUnknownLinks(const Linked &Link, const Banks &Laid);

/// What is not settled about \p B's size.
std::vector<Gap> findBankGaps(const Bank &B, const Codebase &Code);

/// "link solver", or the unit's file.
std::string bankName(const Bank &B, const Codebase &Code);

/// "sm_90", or "Release, sm_90".
std::string variantOf(const Bank &B, const Codebase &Code);

/// One variable of a bank, with all its copies.
struct Occupant {
  const Variable *Var;
  unsigned Copies = 0;
  uint64_t Bytes = 0;
};
/// Largest first.
std::vector<Occupant> occupantsOf(const Layout &L);

/// The constant memory that one kernel can read.
struct Footprint {
  unsigned Unit;
  const EntryPoint *Kernel;
  uint64_t Bytes = 0;
  std::vector<std::string> Variables;
};
std::vector<Footprint> footprintsOf(const Linked &Link);

} // namespace cmem

#endif // CMEM_BANK_BANK_H
