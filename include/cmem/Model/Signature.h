//===- Signature.h - What a kernel takes by value ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_MODEL_SIGNATURE_H
#define CMEM_MODEL_SIGNATURE_H

#include "cmem/Model/Location.h"
#include "cmem/Support/LLVM.h"
#include <optional>
#include <vector>

namespace cmem {

/// The least limit on a kernel's parameters, of any target and toolkit.
inline constexpr uint64_t SmallParameterBytes = 4096;
/// Smaller parameters are not searched for copies.
inline constexpr uint64_t LeastCopiedBytes = 16;

/// Why each thread keeps a parameter on its stack.
struct StackCopy {
  enum Reason : uint8_t {
    /// It is written, and indexed at run time.
    Written,
    /// The same, of a local object that it was copied into.
    CopyWritten,
    /// Its address goes to a call that is not inlined.
    Call,
    /// Such a call takes it by value, and indexes it.
    CallByValue,
    /// Its address is stored, or becomes a number.
    Address,
    /// A local that is indexed gets it member by member, as from a function.
    Returned,
    /// Clang is the compiler, and keeps any local copy that is indexed.
    Copied,
  };
  /// For which targets nvcc cannot avoid it. The later include the earlier.
  enum Extent : uint8_t {
    /// sm_80 to sm_90, with a toolkit before 13.2.
    AmpereToHopper,
    UpToHopper,
    AllTargets,
  };

  Reason Why = Written;
  Extent On = AllTargets;
  /// The write, the call or the use of the address, and any run-time index.
  Location Where, Indexed;
  /// Empty for a call through a pointer.
  std::string Callee;
  /// The member that is written, as in "member 'taps'". May be empty.
  std::string Member;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("why", Why);
    Field("on", On);
    Field("where", Where);
    Field("indexed", Indexed);
    Field("callee", Callee);
    Field("member", Member);
  }
};

inline ArrayRef<StringRef> enumNames(StackCopy::Reason) {
  static constexpr StringRef Names[] = {
      "written", "copy-written", "call",  "call-by-value",
      "address", "returned",     "copied"};
  return Names;
}
inline ArrayRef<StringRef> enumNames(StackCopy::Extent) {
  static constexpr StringRef Names[] = {"ampere-to-hopper", "up-to-hopper",
                                        "all"};
  return Names;
}

/// Where a declaration of a parameter starts.
struct ParameterDeclaration {
  Location Begin;
  bool IsConst = false;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("begin", Begin);
    Field("isConst", IsConst);
  }
};

/// A parameter of class type.
struct KernelParameter {
  std::string Name;
  /// For a library's kernel, that of the user's class in it.
  Location Where;
  uint64_t Bytes = 0;
  std::optional<StackCopy> Copy;
  /// A limit on the work left Copy unknown.
  bool IsUndecided = false;
  bool IsWritten = false;
  /// Reads at run-time offsets, each with its member as the message.
  std::vector<Note> Reads;
  std::vector<ParameterDeclaration> Declarations;
  /// Why `const __grid_constant__` might change the program. Empty if it is
  /// safe as far as this parse can tell.
  std::string Refusal;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("name", Name);
    Field("where", Where);
    Field("bytes", Bytes);
    Field("copy", Copy);
    Field("isUndecided", IsUndecided);
    Field("isWritten", IsWritten);
    Field("reads", Reads);
    Field("declarations", Declarations);
    Field("refusal", Refusal);
  }
};

/// A parameter, a member or a capture that takes much of a kernel's bank.
struct ParameterPart {
  /// As in "member 'mesh.knots'".
  std::string Description;
  Location Where;
  uint64_t Bytes = 0;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("description", Description);
    Field("where", Where);
    Field("bytes", Bytes);
  }
};

/// A kernel of the user's, or a library's that takes a class of the user's.
struct Signature {
  std::string Name, Identifier, Symbol;
  /// For a library's kernel, that of the user's class.
  Location Where;
  unsigned LastLine = 0;
  bool IsUsers = true;
  /// What counts against the limit, and how much of that lies between
  /// parameters.
  uint64_t Bytes = 0, Padding = 0;
  /// Largest first. Empty unless Bytes is above SmallParameterBytes.
  std::vector<ParameterPart> Largest;
  std::vector<KernelParameter> Parameters;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("name", Name);
    Field("identifier", Identifier);
    Field("symbol", Symbol);
    Field("where", Where);
    Field("lastLine", LastLine);
    Field("isUsers", IsUsers);
    Field("bytes", Bytes);
    Field("padding", Padding);
    Field("largest", Largest);
    Field("parameters", Parameters);
  }
};

} // namespace cmem

#endif // CMEM_MODEL_SIGNATURE_H
