//===- Linked.h - What each name means --------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The link: the one stage that decides which variable, kernel or host function
/// a symbol stands for. Later stages ask it, and match no symbols across files.
///
///   summaries, host files, the build's links -> Programs -> Linked
///
/// A definition in a header is a variable of each unit that includes it, and a
/// declaration in another unit is the same variable only under -rdc. A kernel
/// can be launched from any file of its program, with or without -rdc.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LINK_LINKED_H
#define CMEM_LINK_LINKED_H

#include "cmem/Link/Programs.h"
#include <map>
#include <set>

namespace cmem {

/// A kernel, or a device function that other units can call, in one pass.
struct DeviceFunction {
  PassRef In;
  const EntryPoint *Entry;
};

struct HostFunctionRef {
  /// Null if the function was not seen, or if its name is ambiguous.
  const HostFunction *Graph = nullptr;
  unsigned File = 0;
};

/// The device code of one link, or of a lone unit, for one target.
class LinkedProgram {
public:
  LinkedProgram(const Programs &Files, std::vector<PassRef> Passes);

  ArrayRef<PassRef> passes() const { return Passes; }
  /// The definitions that a launch or a call in \p From leads to.
  SmallVector<DeviceFunction, 1> find(PassRef From, StringRef Symbol) const;
  /// \p Roots and all that they call.
  std::vector<DeviceFunction> closure(ArrayRef<DeviceFunction> Roots) const;

private:
  const Programs *Files;
  std::vector<PassRef> Passes;
  llvm::StringMap<SmallVector<DeviceFunction, 1>> BySymbol;
};

/// What code that was not analysed may do with a variable.
enum class Question : uint8_t {
  /// Name the same memory.
  Use,
  /// The same, or upload it in host code that was not read.
  Fill,
  /// Include its definition, and so have a copy of its own.
  Include,
  /// Anything that `const` would forbid, anywhere in the checkout.
  Write,
  /// Disagree with a declaration whose qualifier is edited.
  Redeclare,
  /// Supply the definition that its device link lacks.
  Define,
};

/// Points into a Codebase, whose units and host files must not change.
class Linked {
public:
  explicit Linked(const Codebase &Code);
  Linked(const Linked &) = delete;

  /// Each link, and each unit that is in none, for each of its targets. The
  /// relocatable units of no known link count as one link.
  ArrayRef<LinkedProgram> programs() const { return All; }
  ArrayRef<const LinkedProgram *> programsWith(PassRef At) const;

  // Tables.

  /// All that one line of source defines under one name, by place.
  using ByDefinition =
      std::map<std::pair<Location, StringRef>, std::vector<Copy>>;
  const ByDefinition &byDefinition() const { return Defined; }
  /// Those and the `__device__` variables, which the functions below also take.
  auto symbols() const {
    return llvm::concat<const ByDefinition::value_type>(Defined, Globals);
  }
  /// In any program.
  ArrayRef<Copy> named(StringRef Symbol) const;
  /// Whether other units can name the memory of \p C.
  bool isShareable(const Copy &C) const;
  /// The declarations that are, or may be, the same memory as \p C, with \p C.
  std::vector<Copy> aliasesOf(const Copy &C) const;
  /// The one of those that defines it, or else \p C.
  Copy definitionOf(const Copy &C) const;
  /// The table that \p File means by \p Symbol. All its aliases give the same.
  std::optional<Copy> table(unsigned File, StringRef Symbol) const;
  std::vector<const HostUse *> hostUses(const Copy &C) const;

  // Host code.

  /// The host code that bears on a unit: its own, and that of other files
  /// which leads to it.
  struct Host {
    std::vector<Launch> Launches;
    std::vector<const HostUse *> Uses;
    std::vector<const SymbolCall *> Calls;
    /// Its variables that a host file defines too, each with that file.
    std::vector<std::pair<const Variable *, unsigned>> Redefined;
  };
  const Host &hostOf(unsigned Unit) const { return Hosts[Unit]; }
  /// Whether anything is seen to launch or to call \p F.
  bool isStarted(const DeviceFunction &F) const;
  /// The kernel that \p File launches by \p Symbol, for every target.
  std::vector<DeviceFunction> kernel(unsigned File, StringRef Symbol) const;
  HostFunctionRef hostFunction(unsigned File, StringRef Symbol) const;

  // What was not seen.

  /// Why unseen code may do that with \p C; nothing if it cannot.
  std::optional<Gap> unseen(const Copy &C, Question What) const;
  /// Why unseen code in \p Unit may launch \p Kernel or use its parameter.
  std::optional<Gap> unseen(unsigned Unit, const Signature &Kernel,
                            const KernelParameter &Parameter) const;
  /// The `__constant__` of each declaration of \p C alone that the preprocessor
  /// skipped. Question::Redeclare takes these to be edited with the others.
  std::vector<Location> skippedKeywords(const Copy &C) const;
  /// False in clang-tidy, which sees one unit at a time.
  bool seesAllUnits() const;
  /// The names that were resolved by a guess, and the host files that failed.
  ArrayRef<Gap> gaps() const { return Gaps; }

  const Codebase &Code;
  const Programs Files;

private:
  void addPrograms();
  void addTables();
  void addHostFunctions();
  void addHostFile(unsigned File);
  void addLaunches(unsigned File);
  void addUsersOfLibraries(unsigned Unit);
  void addUsesOfCallers(unsigned Unit);
  void noteGuess(unsigned From, StringRef Name, const Binding &Chosen);
  Binding bindTable(unsigned File, StringRef Symbol) const;
  Binding bindKernel(unsigned File, StringRef Symbol) const;
  Binding bindFunction(unsigned File, StringRef Symbol) const;
  bool areOneMemory(const Copy &A, const Copy &B) const;

  std::vector<LinkedProgram> All;
  std::map<PassRef, SmallVector<const LinkedProgram *, 1>> ProgramsWith;
  ByDefinition Defined, Globals;
  llvm::StringMap<std::vector<Copy>> Tables;
  /// By a unit and a variable that it only declares, the units that define it.
  std::map<std::pair<unsigned, StringRef>, SmallVector<unsigned, 1>> Definers;
  llvm::StringMap<SmallVector<DeviceFunction, 1>> Kernels;
  llvm::StringMap<SmallVector<HostFunctionRef, 1>> HostFunctions;
  std::set<const EntryPoint *> Called;
  std::vector<Host> Hosts;
  std::vector<Gap> Gaps;
  /// The names that only the directories resolved, and the first file with one.
  std::vector<StringRef> Guessed;
  unsigned FirstGuesser = 0;
};

raw_ostream &operator<<(raw_ostream &OS, const Linked &Link);

} // namespace cmem

#endif // CMEM_LINK_LINKED_H
