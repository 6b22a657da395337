//===- Bank.cpp - The layout of each constant bank ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Bank/Bank.h"
#include "LinkLayouts.h"
#include "Liveness.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/Support/MathExtras.h"
#include <map>

namespace cmem {

/// No sum wraps, and each is a number that JSON readers take.
static uint64_t add(uint64_t A, uint64_t B) {
  return std::min(llvm::SaturatingAdd(A, B), uint64_t(1) << 62);
}

uint64_t Slot::end() const { return add(Offset, Var->Bytes); }

const Slot *Layout::crossing(uint64_t Limit) const {
  auto Found =
      llvm::find_if(Slots, [&](const Slot &S) { return S.end() > Limit; });
  return Found == Slots.end() ? nullptr : &*Found;
}

bool isSortedBefore(const Slot &L, const Slot &R) {
  return std::pair(R.Var->Alignment, L.Var->Bytes) <
         std::pair(L.Var->Alignment, R.Var->Bytes);
}

Layout placeInOrder(std::vector<Slot> Slots) {
  Layout Result;
  for (auto Next = Slots.begin(); Next != Slots.end();) {
    auto End = std::find_if(Next, Slots.end(), [&](const Slot &S) {
      return S.Section != Next->Section;
    });
    uint64_t Alignment = 1;
    for (const Slot &S : llvm::make_range(Next, End))
      Alignment = std::max(Alignment, S.Var->Alignment);
    // OpenCL's driver keeps the first byte, so that no address is null.
    if (Next->Var->Input == InputKind::OpenCL)
      Result.Bytes = Alignment = 1;
    Result.Bytes = llvm::alignTo(Result.Bytes, Alignment);
    for (; Next != End; ++Next) {
      assert(Next->Var->Alignment && "an alignment is at least 1");
      Next->Offset = llvm::alignTo(Result.Bytes, Next->Var->Alignment);
      Result.Bytes = Next->end();
    }
  }
  Result.Least = Result.Most = Result.Bytes;
  Result.Slots = std::move(Slots);
  return Result;
}

namespace {

class BankBuilder {
public:
  explicit BankBuilder(const Linked &Names);
  Bank fullest(ArrayRef<unsigned> Members, const DeviceLink *Link) const;

private:
  void gather(PassRef At, const Target &For, bool Sorts,
              std::vector<Slot> &Slots,
              std::vector<const Variable *> &Doubtful) const;
  uint64_t largestAlignment(const Variable &V) const;
  void setBounds(Layout &L, bool KnowsOrder) const;
  Bank layOut(ArrayRef<unsigned> Members, const DeviceLink *Link,
              const Target &For) const;

  const Linked &Names;
  const Codebase &Code;
  /// The least foldable read of each variable.
  std::map<const Variable *, AddressSource> Sources;
  /// Those with a read that may be folded to offset 0.
  std::set<const Variable *> Foldable;
};

} // namespace

BankBuilder::BankBuilder(const Linked &Names) : Names(Names), Code(Names.Code) {
  for (const Read &R : Code.Reads) {
    AddressSource &Known = Sources[Code.variableOf(R)];
    Known = std::max(Known, R.Source);
    if (R.Source != AddressSource::RunTime)
      Foldable.insert(Code.variableOf(R));
  }
}

void BankBuilder::gather(PassRef At, const Target &For, bool Sorts,
                         std::vector<Slot> &Slots,
                         std::vector<const Variable *> &Doubtful) const {
  const BuildMode &Mode = Code.Units[At.Unit].Mode;
  size_t Start = Slots.size();
  for (const Variable &V : Code.pass(At).Variables) {
    if (V.InBank == Presence::Absent ||
        (V.Form.IsFunctionStatic && V.Link == Linkage::Local &&
         V.Form.IsAllZero && !Mode.Unoptimized &&
         Mode.FastCompileLevel != FastCompile::Most &&
         For.Arch >= FoldsZeroTables))
      continue;
    auto Read = Sources.find(&V);
    bool IsRead = Read != Sources.end();
    bool MayUnroll = IsRead && Read->second == AddressSource::Counters;
    if (V.InBank == Presence::Maybe ||
        (MayUnroll && V.InBank != Presence::Present)) {
      Slots.push_back({At, &V, 0, /*IsCertain=*/false});
    } else if (V.InBank != Presence::IfRead ||
               (IsRead && Read->second == AddressSource::RunTime)) {
      Slots.push_back({At, &V});
    } else if (!IsRead) {
      Doubtful.push_back(&V);
    }
  }
  llvm::MutableArrayRef<Slot> Own =
      llvm::MutableArrayRef(Slots).drop_front(Start);
  for (Slot &S : Own)
    S.Section = Start;
  if (Mode.Sorted && Sorts)
    llvm::stable_sort(Own, isSortedBefore);
}

uint64_t BankBuilder::largestAlignment(const Variable &V) const {
  return Foldable.count(&V) || !V.OnDevice.FixedReads.empty()
             ? std::max(V.Alignment, V.LoadAlignment)
             : V.Alignment;
}

void BankBuilder::setBounds(Layout &L, bool KnowsOrder) const {
  uint64_t Widest = 1;
  bool MayShift = false;
  for (const Slot &S : L.Slots) {
    Widest = std::max(Widest, largestAlignment(*S.Var));
    KnowsOrder &= largestAlignment(*S.Var) == S.Var->Alignment ||
                  !Code.Units[S.In.Unit].Mode.Sorted;
    MayShift |= S.Offset % largestAlignment(*S.Var);
    if (!S.IsCertain)
      L.Doubtful.push_back(S.Var);
  }
  MayShift |= !KnowsOrder && L.Slots.size() > 1 &&
              llvm::any_of(L.Slots, [&](const Slot &S) {
                return S.Var->Bytes % Widest;
              });
  if (L.Doubtful.empty() && !MayShift)
    return;
  L.Least = 0;
  L.Most = llvm::any_of(L.Doubtful, [](const Variable *V) {
    return V->Input == InputKind::OpenCL;
  });
  auto Allow = [&](const Variable &V) {
    L.Most = add(L.Most, V.Bytes + largestAlignment(V) - 1);
  };
  for (const Slot &S : L.Slots) {
    if (!S.IsCertain)
      continue;
    L.Least = add(L.Least, S.Var->Bytes);
    Allow(*S.Var);
  }
  for (const Variable *V : L.Doubtful)
    Allow(*V);
  L.Most = std::max(L.Most, L.Bytes);
  assert(L.Least <= L.Bytes && "the bounds must hold the best guess");
}

static Outcome outcomeOf(const Layout &L, Outcome IfFits) {
  if (L.Least > BankBytes)
    return Outcome::Refused;
  return L.Most > BankBytes ? Outcome::Unsettled : IfFits;
}

/// Nothing says what else a link that the user names takes. One C++ object
/// keeps nvlink from the step in which it crashes.
static bool fitsBesideHostCode(Bank &B, const Linked &Names,
                               ArrayRef<PassRef> Passes) {
  DeviceLink Link = *B.Link;
  Link.TakesHostCode = true;
  Bank Other{&Link, B.Units, B.For, B.First};
  layOutAgain(Other, Names, Passes);
  if (!Other.Second || Other.Second->Least > BankBytes)
    return false;
  B.Second = std::move(Other.Second);
  B.Result = Outcome::Unsettled;
  return true;
}

Bank BankBuilder::layOut(ArrayRef<unsigned> Members, const DeviceLink *Link,
                         const Target &For) const {
  Bank B{Link, Members, For};
  std::vector<PassRef> Passes = Code.passesFor(Members, For);
  std::vector<Slot> Slots;
  std::vector<const Variable *> Doubtful;
  bool Optimizes = Link && Link->LinkTimeOptimized;
  for (PassRef At : Passes)
    gather(At, For, !Optimizes || !Code.Units[At.Unit].Mode.LinkTimeOptimized,
           Slots, Doubtful);
  bool IsFinal = Optimizes && mergeOptimized(Slots, B, Names, Passes);
  B.First = placeInOrder(std::move(Slots));
  B.First.Doubtful = std::move(Doubtful);
  setBounds(B.First, /*KnowsOrder=*/!IsFinal);

  B.Result = outcomeOf(B.First, Outcome::Fits);
  const BuildMode &Mode = Code.Units[Members.front()].Mode;
  bool IsOptimizedLater =
      !Link && Mode.LinkTimeOptimized && !Mode.AlsoAssembled;
  // ptxas checks what link-time optimisation has merged.
  uint64_t Merged = 0;
  for (const Slot &S : B.First.Slots)
    if (Optimizes && S.IsCertain &&
        Code.Units[S.In.Unit].Mode.LinkTimeOptimized)
      Merged = add(Merged, S.Var->Bytes);
  if (B.Result == Outcome::Refused && (IsOptimizedLater || !For.IsAssembled)) {
    B.Result = Outcome::Unchecked;
  } else if (Link && !IsFinal && Merged <= BankBytes &&
             B.First.Bytes > BankBytes) {
    layOutAgain(B, Names, Passes);
    if (B.Fatal && !Link->TakesHostCode && Link->Name != UnnamedLink &&
        fitsBesideHostCode(B, Names, Passes))
      return B;
    // If the first layout may fit, the second may never be made.
    B.Result = std::min(
        B.Result == Outcome::Refused ? Outcome::Crashes : Outcome::Unsettled,
        B.Second ? outcomeOf(*B.Second, Outcome::Rescued) : Outcome::Crashes);
  }
  return B;
}

Bank BankBuilder::fullest(ArrayRef<unsigned> Members,
                          const DeviceLink *Link) const {
  Bank Worst{Link, Members};
  std::vector<TargetLayout> All;
  for (const Target &For : Code.targetsOf(Members)) {
    Bank B = layOut(Members, Link, For);
    All.push_back({For, B.last()});
    if (std::pair(B.Result, B.bytes()) >=
        std::pair(Worst.Result, Worst.bytes()))
      Worst = std::move(B);
  }
  Worst.ByTarget = std::move(All);
  Worst.IsIncomplete = Link && !Link->Gaps.empty();
  for (unsigned Member : Members) {
    const UnitSummary &U = Code.Units[Member];
    // With guessed flags, skipped code may be what the build compiles.
    Worst.IsIncomplete |=
        llvm::any_of(U.Gaps, std::mem_fn(&Gap::mayHoldBytes)) ||
        findGap(U.Gaps, Gap::AssumedFlags) ||
        (findGap(Code.Build.Gaps, Gap::AssumedFlags) &&
         findGap(U.Gaps, Gap::Skipped));
  }
  return Worst;
}

Banks layOutBanks(const Linked &Names) {
  const Codebase &Code = Names.Code;
  BankBuilder Builder(Names);
  Banks Result;
  std::map<StringRef, uint64_t> Totals;
  for (unsigned Unit = 0; Unit < Code.Units.size(); ++Unit) {
    Result.OfUnits.push_back(Builder.fullest(Unit, nullptr));
    uint64_t &Total = Totals[Code.Units[Unit].Configuration];
    Total = add(Total, Result.OfUnits.back().bytes());
  }
  // A tree's configurations are alternatives, and units with none are in each.
  Totals[""] = 0;
  StringRef Fullest =
      llvm::max_element(llvm::reverse(Totals), llvm::less_second())->first;
  for (auto [Index, U] : llvm::enumerate(Code.Units)) {
    if (!U.Configuration.empty() && U.Configuration != Fullest)
      continue;
    Result.Summed.push_back(Index);
    Result.Total = add(Result.Total, Result.OfUnits[Index].bytes());
  }
  for (const DeviceLink &Link : Code.Build.Links) {
    Bank &B = Result.OfLinks.emplace_back(Builder.fullest(Link.Units, &Link));
    // ptxas refuses the unit before nvlink could drop anything.
    if (llvm::any_of(Link.Units, [&](unsigned U) {
          const Bank &Own = Result.OfUnits[U];
          return Own.Result == Outcome::Refused ||
                 (Own.Result == Outcome::Unchecked && Own.For.IsAssembled &&
                  !Link.LinkTimeOptimized);
        })) {
      B.Second.reset();
      B.Fatal = nullptr;
      B.Result = Outcome::Refused;
    }
  }
  return Result;
}

std::vector<const Bank *> Banks::real() const {
  std::vector<const Bank *> Real;
  llvm::BitVector Linked(OfUnits.size());
  for (const Bank &B : OfLinks) {
    Real.push_back(&B);
    for (unsigned Member : B.Units)
      Linked.set(Member);
  }
  for (const Bank &B : OfUnits)
    if (!Linked[B.Units.front()])
      Real.push_back(&B);
  return Real;
}

std::string bankName(const Bank &B, const Codebase &Code) {
  return B.Link ? B.Link->title()
                : displayPath(Code.Units[B.Units.front()].File) +
                      Code.Units[B.Units.front()].Part;
}

std::string variantOf(const Bank &B, const Codebase &Code) {
  const std::string &Name = B.Link ? B.Link->Configuration
                                   : Code.Units[B.Units.front()].Configuration;
  return (Name.empty() ? "" : Name + ", ") + B.For.name();
}

std::vector<Gap> findBankGaps(const Bank &B, const Codebase &Code) {
  std::vector<Gap> Gaps;
  std::string Name = bankName(B, Code);
  Location Where{B.Link ? "" : Code.Units[B.Units.front()].File};
  std::string Subject = B.Link ? B.Link->Name : "";
  const Layout &L = B.last();
  auto Doubtful = llvm::map_to_vector(
      L.Doubtful, [](const Variable *V) { return quote(V->Name); });
  if (L.Least != L.Most)
    Gaps.push_back(
        {Gap::UndecidedSize, Where,
         Name + " holds from " + grouped(L.Least) + " to " +
             counted(L.Most, "byte") + ", since the optimiser " +
             (Doubtful.empty() ? "decides its padding"
                               : "may remove " + listed(Doubtful)),
         Subject + llvm::join(Doubtful, " ") +
             (B.Result == Outcome::Unsettled ? " at the limit" : "")});
  if (B.Fatal && B.Second)
    Gaps.push_back(
        {Gap::UndecidedSize, Where,
         Name + " fits only if it also takes a C++ object or -lcudart_static; "
                "otherwise nvlink crashes",
         Subject + " beside host code"});
  else if (B.Fatal && !B.IsFatalLive)
    Gaps.push_back({Gap::UndecidedSize, Where,
                    "whether nvlink survives dropping the pointer " +
                        quote(B.Fatal->Name) + " from " + Name +
                        ", as it seldom does",
                    Subject + " without a pointer"});
  else if (B.Result == Outcome::Unsettled && L.Least == L.Most)
    Gaps.push_back({Gap::UndecidedSize, Where,
                    "whether " + Name + " fits depends on the optimiser",
                    Subject});
  if (B.AssumesDropping && !B.Link->TakesHostCode && B.fits() == true)
    Gaps.push_back({Gap::UndecidedSize, Where,
                    Name + " fits only if nvlink drops unused variables, which "
                           "it does not if it also takes a C++ object or "
                           "-lcudart_static",
                    Subject + " by dropping"});
  return Gaps;
}

std::vector<Occupant> occupantsOf(const Layout &L) {
  std::map<std::pair<Location, StringRef>, Occupant> ByDefinition;
  for (const Slot &S : L.Slots) {
    Occupant &O =
        ByDefinition.try_emplace({S.Var->Where, S.Var->Name}, Occupant{S.Var})
            .first->second;
    ++O.Copies;
    O.Bytes = add(O.Bytes, S.Var->Bytes);
  }
  auto Found = llvm::make_second_range(ByDefinition);
  std::vector<Occupant> Occupants(Found.begin(), Found.end());
  llvm::stable_sort(Occupants, [](const Occupant &A, const Occupant &B) {
    return A.Bytes > B.Bytes;
  });
  return Occupants;
}

} // namespace cmem
