//===- Bank.cpp - The layout of each constant bank ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Bank/Bank.h"
#include "SecondLayout.h"
#include "cmem/Support/Files.h"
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

Layout placeInOrder(std::vector<Slot> Slots) {
  Layout Result;
  for (auto Next = Slots.begin(); Next != Slots.end();) {
    auto End = std::find_if(Next, Slots.end(),
                            [&](const Slot &S) { return !(S.In == Next->In); });
    uint64_t Alignment = 1;
    for (const Slot &S : llvm::make_range(Next, End))
      Alignment = std::max(Alignment, S.Var->Alignment);
    Result.Bytes = llvm::alignTo(Result.Bytes, Alignment);
    for (; Next != End; ++Next) {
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
  explicit BankBuilder(const Codebase &Code);
  Bank fullest(ArrayRef<unsigned> Members, const DeviceLink *Link) const;

private:
  void gather(PassRef At, const Target &For, std::vector<Slot> &Slots,
              std::vector<const Variable *> &Doubtful) const;
  Bank layOut(ArrayRef<unsigned> Members, const DeviceLink *Link,
              const Target &For) const;

  const Codebase &Code;
  /// The least foldable read of each variable.
  std::map<const Variable *, AddressSource> Sources;
};

} // namespace

BankBuilder::BankBuilder(const Codebase &Code) : Code(Code) {
  for (const Read &R : Code.Reads) {
    AddressSource &Known = Sources[Code.variableOf(R)];
    Known = std::max(Known, R.Source);
  }
}

void BankBuilder::gather(PassRef At, const Target &For,
                         std::vector<Slot> &Slots,
                         std::vector<const Variable *> &Doubtful) const {
  constexpr unsigned FoldsZeroTables = 100;
  const BuildMode &Mode = Code.Units[At.Unit].Mode;
  size_t Start = Slots.size();
  for (const Variable &V : Code.pass(At).Variables) {
    if (V.InBank == Presence::Absent ||
        (V.IsFunctionStatic && V.Link == Linkage::Local && V.IsAllZero &&
         !Mode.Unoptimized && Mode.Haste != FastCompile::Most &&
         For.Arch >= FoldsZeroTables))
      continue;
    auto Read = Sources.find(&V);
    bool IsRead = Read != Sources.end();
    bool MayUnroll = IsRead && Read->second == AddressSource::Counters;
    if (V.InBank == Presence::Maybe ||
        (MayUnroll && V.InBank != Presence::Present)) {
      Slots.push_back({At, &V, 0, /*IsCertain=*/false});
      Doubtful.push_back(&V);
    } else if (V.InBank != Presence::IfRead ||
               (IsRead && Read->second == AddressSource::RunTime)) {
      Slots.push_back({At, &V});
    } else if (!IsRead) {
      Doubtful.push_back(&V);
    }
  }
  if (Mode.Sorted)
    std::stable_sort(Slots.begin() + Start, Slots.end(),
                     [](const Slot &L, const Slot &R) {
                       return std::pair(R.Var->Alignment, L.Var->Bytes) <
                              std::pair(L.Var->Alignment, R.Var->Bytes);
                     });
}

static void setBounds(Layout &L) {
  if (L.Doubtful.empty())
    return;
  L.Least = L.Most = 0;
  for (const Slot &S : L.Slots) {
    if (!S.IsCertain)
      continue;
    L.Least = add(L.Least, S.Var->Bytes);
    L.Most = add(L.Most, S.Var->Bytes + S.Var->Alignment - 1);
  }
  for (const Variable *V : L.Doubtful)
    L.Most = add(L.Most, V->Bytes + V->Alignment - 1);
  L.Most = std::max(L.Most, L.Bytes);
}

static Outcome outcomeOf(const Layout &L, Outcome IfFits) {
  if (L.Least > BankBytes)
    return Outcome::Refused;
  return L.Most > BankBytes ? Outcome::Unsettled : IfFits;
}

Bank BankBuilder::layOut(ArrayRef<unsigned> Members, const DeviceLink *Link,
                         const Target &For) const {
  Bank B{Link, Members, For};
  std::vector<PassRef> Passes = Code.passesFor(Members, For);
  std::vector<Slot> Slots;
  std::vector<const Variable *> Doubtful;
  for (PassRef At : Passes)
    gather(At, For, Slots, Doubtful);
  B.First = placeInOrder(std::move(Slots));
  B.First.Doubtful = std::move(Doubtful);
  setBounds(B.First);

  B.Result = outcomeOf(B.First, Outcome::Fits);
  bool IsOptimizedLater =
      Link ? Link->LinkTimeOptimized
           : Code.Units[Members.front()].Mode.LinkTimeOptimized;
  if (B.Result == Outcome::Refused && (IsOptimizedLater || !For.IsAssembled)) {
    B.Result = Outcome::Unchecked;
  } else if (Link && B.First.Bytes > BankBytes) {
    layOutAgain(B, Code, Passes);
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
  for (const Target &For : Code.targetsOf(Members)) {
    Bank B = layOut(Members, Link, For);
    if (std::pair(B.Result, B.bytes()) >=
        std::pair(Worst.Result, Worst.bytes()))
      Worst = std::move(B);
  }
  return Worst;
}

Banks layOutBanks(const Codebase &Code) {
  BankBuilder Builder(Code);
  Banks Result;
  for (unsigned Unit = 0; Unit < Code.Units.size(); ++Unit) {
    Result.OfUnits.push_back(Builder.fullest(Unit, nullptr));
    Result.Total = add(Result.Total, Result.OfUnits.back().bytes());
  }
  for (const DeviceLink &Link : Code.Build.Links) {
    Bank &B = Result.OfLinks.emplace_back(Builder.fullest(Link.Units, &Link));
    // ptxas refuses the unit before nvlink could drop anything.
    if (llvm::any_of(Link.Units, [&](unsigned U) {
          return Result.OfUnits[U].Result == Outcome::Refused;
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
  if (!B.Link)
    return displayPath(Code.Units[B.Units.front()].File);
  return (B.Link->Name == UnnamedLink ? "the " : "link ") + B.Link->Name;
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
