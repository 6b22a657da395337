//===- Survey.h - What lies around the units --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes the units of a run, and reads the text of the project's other files:
/// C and C++ sources, headers that no unit includes, and what was left out.
/// What these may do to a constant or a kernel goes into the Codebase as gaps
/// and supposed launches, so that no later stage opens a file to find it out.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LINK_SURVEY_H
#define CMEM_LINK_SURVEY_H

#include "cmem/Model/Codebase.h"
#include <memory>

namespace cmem {

class Survey {
public:
  explicit Survey(Codebase &Code);
  ~Survey();

  /// The C and C++ files that are worth a parse. With \p ForAnyUnits, those
  /// that may be, whatever the units turn out to hold.
  std::vector<std::string> chooseHostFiles(bool ForAnyUnits);

  /// Adds what the build's files do, but for the Codebase's host files. \p
  /// LooksUp says that a unit finds variables by name.
  void addSurroundings(bool LooksUp);

  /// Adds what the rest of the checkout does with the variables whose reads
  /// diverge, which a fix must know, and with those that have no definition.
  /// Call this last, once the reads are known.
  void addCheckout();

private:
  class Impl;
  std::unique_ptr<Impl> Self;
};

} // namespace cmem

#endif // CMEM_LINK_SURVEY_H
