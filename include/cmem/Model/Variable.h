//===- Variable.h - A variable in constant memory ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_MODEL_VARIABLE_H
#define CMEM_MODEL_VARIABLE_H

#include "cmem/Model/Location.h"
#include "cmem/Support/LLVM.h"
#include <vector>

namespace cmem {

enum class Linkage : uint8_t { Local, Weak, Strong };

inline ArrayRef<StringRef> enumNames(Linkage) {
  static constexpr StringRef Names[] = {"local", "weak", "strong"};
  return Names;
}

/// Whether a variable takes room in its unit's bank.
enum class Presence : uint8_t {
  Absent,
  /// Only if a read of it survives optimisation.
  IfRead,
  /// Unless its reads are in loops that may be unrolled.
  UnlessUnrolled,
  /// It depends on the target and on the optimiser.
  Maybe,
  Present,
};

inline ArrayRef<StringRef> enumNames(Presence) {
  static constexpr StringRef Names[] = {"absent", "if-read", "unless-unrolled",
                                        "maybe", "present"};
  return Names;
}

struct Declaration {
  Location Name;
  /// The first token, which the declarators of one declaration share.
  Location Start;
  /// `__constant__`. Has no file if a macro or a system header supplies it.
  Location Keyword;
  bool SaysDevice = false;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("name", Name);
    Field("start", Start);
    Field("keyword", Keyword);
    Field("saysDevice", SaysDevice);
  }
};

struct Variable {
  /// "ns::taps<float>", "taps" and the mangled name.
  std::string Name, Identifier, Symbol;
  /// The definition, or else the first declaration.
  Location Where;
  std::vector<Declaration> Declarations;
  uint64_t Bytes = 0, Alignment = 1;
  Linkage Link = Linkage::Strong;
  Presence InBank = Presence::Present;
  std::string ElementType;
  unsigned Dimensions = 0;
  /// The variables whose addresses its initialiser holds.
  std::vector<std::string> PointsTo;
  /// Places in device code that read it at an offset known from the source.
  std::vector<Location> FixedReads;

  bool IsDefinition = true;
  bool IsConst = false, IsInitialized = false, IsAllZero = false;
  bool IsExternC = false, IsFunctionStatic = false, IsInSystemHeader = false;
  bool HoldsPointers = false;
  /// Some device code names it, whether or not anything reaches that code.
  bool IsNamedOnDevice = false;
  /// Device code does more than load from it, so `const` might not compile.
  bool IsAddressed = false;
  /// A `__device__` variable's initialiser holds its address.
  bool IsHeldByGlobal = false;
  /// Assembly names it, or the code asks which memory it is in.
  bool NeedsConstantSpace = false;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("name", Name);
    Field("identifier", Identifier);
    Field("symbol", Symbol);
    Field("where", Where);
    Field("declarations", Declarations);
    Field("bytes", Bytes);
    Field("alignment", Alignment);
    Field("linkage", Link);
    Field("presence", InBank);
    Field("elementType", ElementType);
    Field("dimensions", Dimensions);
    Field("pointsTo", PointsTo);
    Field("fixedReads", FixedReads);
    Field("isDefinition", IsDefinition);
    Field("isConst", IsConst);
    Field("isInitialized", IsInitialized);
    Field("isAllZero", IsAllZero);
    Field("isExternC", IsExternC);
    Field("isFunctionStatic", IsFunctionStatic);
    Field("isInSystemHeader", IsInSystemHeader);
    Field("holdsPointers", HoldsPointers);
    Field("isNamedOnDevice", IsNamedOnDevice);
    Field("isAddressed", IsAddressed);
    Field("isHeldByGlobal", IsHeldByGlobal);
    Field("needsConstantSpace", NeedsConstantSpace);
  }
};

} // namespace cmem

#endif // CMEM_MODEL_VARIABLE_H
