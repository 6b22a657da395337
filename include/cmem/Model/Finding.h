//===- Finding.h - What a check has to say ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_MODEL_FINDING_H
#define CMEM_MODEL_FINDING_H

#include "cmem/Model/Location.h"
#include "cmem/Support/LLVM.h"
#include <vector>

namespace cmem {

struct Variable;

enum class Severity : uint8_t { Remark, Warning, Error };
inline ArrayRef<StringRef> enumNames(Severity) {
  static constexpr StringRef Names[] = {"remark", "warning", "error"};
  return Names;
}

/// Replaces bytes within one line.
struct Edit {
  Location Where;
  unsigned Length = 0;
  std::string Text;
};

/// The facts behind a finding about a read.
struct Divergence {
  unsigned Ways = 0;
  bool IsExact = false, DependsOnData = false, IsStaging = false,
       BlockShapeCures = false;
  /// See LaneRead::Lanes.
  std::vector<unsigned> Lanes;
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
  Divergence Read;
  std::vector<Edit> Fix;
  /// By Fix, or by the fix of a variable that shares its declaration.
  bool IsMoved = false;
  /// The cure, which only one of a variable's findings has.
  std::vector<Note> Advice;
  /// A bank or a budget is exceeded, which nothing may hide.
  bool IsOverflow = false;

  std::vector<Note> allNotes() const {
    std::vector<Note> All = Notes;
    llvm::append_range(All, Advice);
    return All;
  }
};

} // namespace cmem

#endif // CMEM_MODEL_FINDING_H
