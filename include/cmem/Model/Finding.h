//===- Finding.h - What a check has to say ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_MODEL_FINDING_H
#define CMEM_MODEL_FINDING_H

#include "cmem/Model/Gap.h"
#include "cmem/Support/LLVM.h"
#include <optional>
#include <vector>

namespace cmem {

struct MemberRead;
struct Variable;

enum class Severity : uint8_t { Remark, Warning, Error };
inline ArrayRef<StringRef> enumNames(Severity) {
  static constexpr StringRef Names[] = {"remark", "warning", "error"};
  return Names;
}

/// Replaces bytes within one line. The text may add lines.
struct Edit {
  Location Where;
  unsigned Length = 0;
  std::string Text;
};

/// A rewrite of the source that `--fix` makes, or declines.
struct Fix {
  enum Kind : uint8_t { None, MoveToGlobal, GenericLoad, GridConstant };

  Kind What = None;
  /// "move 'taps' to global memory".
  std::string Title;
  /// May be empty, if the fix of a variable that shares its declaration makes
  /// the change.
  std::vector<Edit> Edits;
  /// Why the rewrite is not made. It then has no edits.
  std::string Refusal;
  /// How many it concerns.
  unsigned Variables = 1;

  bool makes(Kind Wanted) const { return What == Wanted && Refusal.empty(); }
};

enum class Impact : uint8_t { Low, Medium, High };
inline ArrayRef<StringRef> enumNames(Impact) {
  static constexpr StringRef Names[] = {"low", "medium", "high"};
  return Names;
}

/// What all the divergent reads of one variable cost.
struct TableCost {
  Impact Level = Impact::High;
  /// Replays for each instruction, in the kernel that suffers most.
  std::optional<double> Cost;
  /// If a profile gave the cost: the share of its time that the replays may
  /// take.
  std::optional<double> TimeShare;

  /// Greater is worse.
  auto rank() const { return std::tuple(Level, TimeShare, Cost); }
};

/// The facts behind a finding about a read.
struct Divergence {
  unsigned Ways = 0;
  bool IsExact = false, DependsOnData = false, IsStaging = false,
       BlockShapeCures = false;
  /// See LaneRead::Lanes.
  std::vector<unsigned> Lanes;
  /// It is no staging copy, and needs no supposed launch.
  bool IsCertain = false;
  bool IsAmbiguous = false;
  /// As TableCost::Cost, for this place alone.
  std::optional<double> Cost;
  TableCost Table;
  /// If the variable is a framework's buffer: the user's member that is read.
  const MemberRead *Member = nullptr;
  /// If the finding is at a subscript: the loads of that element, each with its
  /// function. Suppressions and older baselines may name these instead.
  std::vector<std::pair<Location, std::string>> Loads;
};

/// A kernel that a finding is about, and the addresses that it reads there.
struct KernelShare {
  std::string Name;
  unsigned Ways = 0;

  auto key() const { return std::tie(Name, Ways); }
  bool operator==(const KernelShare &Other) const {
    return key() == Other.key();
  }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("name", Name);
    Field("ways", Ways);
  }
};

struct Finding {
  Severity Level = Severity::Warning;
  Location Where;
  std::string Message;
  /// The units that lead to it. The first one's settings apply.
  std::vector<unsigned> Units;
  /// The variable's name, and the variable unless it is a parameter.
  std::string Subject;
  const Variable *Var = nullptr;
  std::vector<Note> Notes;

  StringRef Check;
  /// The function that holds the place, if it is a read.
  std::string Function;
  std::optional<Divergence> Read;
  /// One finding stands for all of these.
  std::vector<KernelShare> Kernels;
  Fix Rewrite;
  /// The variables whose move it asks for, if it is not about a divergent read.
  std::vector<const Variable *> ToMove;
  /// `--fix` removes it, by its own rewrite or by that of another finding.
  bool IsFixable = false;
  /// The cure, which only one of a variable's findings has.
  std::vector<Note> Advice;
  /// A bank or a budget is exceeded, which nothing may hide.
  bool IsOverflow = false;
  /// The baseline is older than its check, so it does not fail the run.
  bool IsExcused = false;
  /// Its place is only that of the variable which takes a sum past a limit.
  bool IsAboutSum = false;
  /// If set, the check could not decide, and this is to become such a gap.
  std::optional<Gap::Kind> Undecided;

  /// The same finding, at one of Divergence::Loads.
  Finding atLoad(size_t Index) const {
    Finding Moved = *this;
    std::tie(Moved.Where, Moved.Function) = Read->Loads[Index];
    return Moved;
  }
  std::vector<Note> allNotes() const {
    std::vector<Note> All = Notes;
    llvm::append_range(All, Advice);
    return All;
  }
};

/// The indices of the findings about reads, by variable. The worst variable
/// comes first, and the worst read of each.
std::vector<std::vector<size_t>> groupByTable(ArrayRef<Finding> Findings);

} // namespace cmem

#endif // CMEM_MODEL_FINDING_H
