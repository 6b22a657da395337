//===- Variable.h - A variable in constant memory ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_MODEL_VARIABLE_H
#define CMEM_MODEL_VARIABLE_H

#include "cmem/Model/Location.h"
#include "cmem/Model/Target.h"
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

/// Whose file something is in.
enum class Origin : uint8_t {
  User,
  /// A system header: `-isystem`, or the C and C++ libraries.
  Library,
  /// CUDA's headers, Clang's, and those that this tool supplies.
  Toolkit,
};

inline ArrayRef<StringRef> enumNames(Origin) {
  static constexpr StringRef Names[] = {"user", "library", "toolkit"};
  return Names;
}

/// One declarator, with all that an edit of it needs from the source.
struct Declaration {
  Location Name;
  /// `__constant__`. Has no file if it cannot be edited where it stands.
  Location Keyword;
  /// If Keyword is in a macro's definition: that macro, and those that lead to
  /// it.
  std::vector<std::string> Macros;
  bool SaysDevice = false, SaysExtern = false, SpaceFollowsKeyword = false;
  /// In a declaration of several variables: what they share, on one line, with
  /// any attributes and linkage. Empty if it cannot be written a second time.
  std::string Specifiers;
  /// Before each declarator but the first.
  Location Comma;
  bool SpaceFollowsComma = false;
  /// Of a first declaration: where a function can follow it in its namespace.
  /// Has no file if there is no such place, or the function's name is taken.
  Location End;
  bool HasCrLf = false;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("name", Name);
    Field("keyword", Keyword);
    Field("macros", Macros);
    Field("saysDevice", SaysDevice);
    Field("saysExtern", SaysExtern);
    Field("spaceFollowsKeyword", SpaceFollowsKeyword);
    Field("specifiers", Specifiers);
    Field("comma", Comma);
    Field("spaceFollowsComma", SpaceFollowsComma);
    Field("end", End);
    Field("hasCrLf", HasCrLf);
  }
};

/// What a variable's declarations say of it.
struct DeclaredForm {
  std::string ElementType;
  unsigned Dimensions = 0;
  /// Outermost first. A summary of version 2 or less has none.
  std::vector<uint64_t> Extents;
  bool IsDefinition = true;
  bool IsConst = false, IsInitialized = false, IsAllZero = false;
  bool IsExternC = false, IsFunctionStatic = false, HoldsPointers = false;

  /// `__ldg` has an overload for its element.
  bool HasLdg = false;
  /// A texture can hold its element; shared memory can, with no constructor.
  bool FitsTexture = false, IsPlain = false;
  /// The buffer behind an OpenCL kernel's `__constant` pointer.
  bool IsArgument = false;

  /// The compiler knows its value, on both sides.
  bool hasFixedValue() const { return IsConst && IsInitialized; }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("elementType", ElementType);
    Field("dimensions", Dimensions);
    Field("isDefinition", IsDefinition);
    Field("isConst", IsConst);
    Field("isInitialized", IsInitialized);
    Field("isAllZero", IsAllZero);
    Field("isExternC", IsExternC);
    Field("isFunctionStatic", IsFunctionStatic);
    Field("holdsPointers", HoldsPointers);
    Field("hasLdg", HasLdg);
    Field("extents", Extents);
    Field("fitsTexture", FitsTexture);
    Field("isPlain", IsPlain);
    Field("isArgument", IsArgument);
  }
};

/// The name that leads to a store, and the store.
struct DeviceWrite {
  Location Where, Store;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("where", Where);
    Field("store", Store);
  }
};

/// Follows a variable's name in that of the function which hides its space.
inline constexpr StringRef AccessorSuffix = "_generic";

/// A use in device code that is, or may lead to, a read at a run-time offset.
struct Mention {
  /// The identifier. Has no file if a call cannot take its place.
  Location Name;
  /// The expression that selects a part.
  Location Begin, End;
  /// ".weights", if members come before the subscript.
  std::string Member;
  /// What it selects can be indexed further, elsewhere.
  bool IsPassedOn = false;
  bool IsOnHostToo = false;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("name", Name);
    Field("begin", Begin);
    Field("end", End);
    Field("member", Member);
    Field("isPassedOn", IsPassedOn);
    Field("isOnHostToo", IsOnHostToo);
  }
};

/// What a unit's device code does with a variable.
struct DeviceUsage {
  /// Places that read it at an offset known from the source.
  std::vector<Location> FixedReads;
  std::vector<Mention> Mentions;
  /// Whether or not anything reaches the code that names it.
  bool IsNamed = false;
  /// A `__device__` variable's initialiser holds its address.
  bool IsHeldByGlobal = false;
  /// Of a `__device__` variable: device code may store to it.
  bool MayBeWritten = false;
  std::vector<DeviceWrite> Writes;
  /// A local of device code that has its name, if there is one.
  Location Namesake;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("fixedReads", FixedReads);
    Field("mentions", Mentions);
    Field("isNamedOnDevice", IsNamed);
    Field("isHeldByGlobal", IsHeldByGlobal);
    Field("mayBeWritten", MayBeWritten);
    Field("writes", Writes);
    Field("namesake", Namesake);
  }
};

/// What in a unit stands against changing a variable's declaration.
struct FixHazards {
  /// Assembly names it, or the code asks which memory it is in.
  bool NeedsConstantSpace = false;
  /// Some code may write it, or depends on its type.
  bool ForbidsConst = true;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("needsConstantSpace", NeedsConstantSpace);
    Field("forbidsConst", ForbidsConst);
  }
};

struct Variable {
  /// "ns::taps<float>", "taps" and the mangled name.
  std::string Name, Identifier, Symbol;
  /// The definition, or else the first declaration.
  Location Where;
  Origin From = Origin::User;
  std::vector<Declaration> Declarations;
  uint64_t Bytes = 0, Alignment = 1;
  /// If larger: what the optimiser raises the alignment to, should a load that
  /// the source does not fix turn out to be at offset 0.
  uint64_t LoadAlignment = 0;
  Linkage Link = Linkage::Strong;
  Presence InBank = Presence::Present;
  /// The variables whose addresses its initialiser holds.
  std::vector<std::string> PointsTo;
  DeclaredForm Form;
  DeviceUsage OnDevice;
  FixHazards Hazards;
  InputKind Input = InputKind::Cuda;

  bool isUsers() const { return From == Origin::User; }
  /// No link takes two of these.
  bool isStrongDefinition() const {
    return Form.IsDefinition && Link == Linkage::Strong;
  }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("name", Name);
    Field("identifier", Identifier);
    Field("symbol", Symbol);
    Field("where", Where);
    Field("origin", From);
    Field("declarations", Declarations);
    Field("bytes", Bytes);
    Field("alignment", Alignment);
    Field("loadAlignment", LoadAlignment);
    Field("linkage", Link);
    Field("presence", InBank);
    Field("pointsTo", PointsTo);
    Form.fields(Field);
    OnDevice.fields(Field);
    Hazards.fields(Field);
    Field("input", Input);
  }
};

} // namespace cmem

#endif // CMEM_MODEL_VARIABLE_H
