//===- VariableOrder.h - The order of an unsorted bank ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Padding depends on order, so this replays what each compiler's front end
/// does with a unit's definitions. The rules are in docs/bank.md.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_BANK_VARIABLEORDER_H
#define CMEM_BANK_VARIABLEORDER_H

#include "cmem/Model/Target.h"
#include "cmem/Model/Variable.h"

namespace cmem {

/// Something in a unit's source that bears on the order. Others are known by
/// their indices.
struct SourceItem {
  enum Kind : uint8_t {
    Constant,
    /// Any other variable of the device.
    DeviceVariable,
    HostVariable,
    Function,
    /// A template's declaration, or the end of a namespace.
    Landmark,
  };

  Kind What = Landmark;
  Linkage Link = Linkage::Strong;
  /// A function, or a specialisation of a variable, that is made on demand.
  bool IsInstantiation = false;
  bool HasInitializer = false;
  /// The instantiations that it needs, in the order of its text.
  std::vector<unsigned> Needs;
  /// A function's constants.
  std::vector<unsigned> Statics;
  /// The variables whose addresses a variable's initialiser holds.
  std::vector<unsigned> Pointees;
  /// The namespaces around a variable, outermost first. They are numbered in
  /// the order of their first opening.
  std::vector<unsigned> Scope;
};

/// The constants among \p Items, in order. \p Written are the items that stand
/// in the source, as they stand there.
std::vector<unsigned> orderVariables(ArrayRef<SourceItem> Items,
                                     ArrayRef<unsigned> Written,
                                     Compiler Rules);

} // namespace cmem

#endif // CMEM_BANK_VARIABLEORDER_H
