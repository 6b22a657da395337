//===- DeviceCode.h - Kernels, and what they read ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_MODEL_DEVICECODE_H
#define CMEM_MODEL_DEVICECODE_H

#include "cmem/Model/Signature.h"
#include "cmem/Model/Target.h"
#include "cmem/Model/Variable.h"
#include "cmem/Model/Workload.h"

namespace cmem {

/// A file of the user's, as debug locations spell it.
struct SliceFile {
  std::string Spelling;
  std::string Path;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("spelling", Spelling);
    Field("path", Path);
  }
};

/// The source range of a value that is given to a named variable.
struct Assignment {
  std::string Name;
  Location Begin, End;

  bool contains(const Location &Where) const {
    return !(Where < Begin) && !(End < Where);
  }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("name", Name);
    Field("begin", Begin);
    Field("end", End);
  }
};

struct Slice {
  /// In base 64. Empty if the unit has nothing to analyse.
  std::string Bitcode;
  std::vector<SliceFile> Files;
  std::vector<Assignment> Assignments;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("bitcode", Bitcode);
    Field("files", Files);
    Field("assignments", Assignments);
  }
};

/// What a function, with all that it calls in its unit, uses of one variable.
struct DeviceUse {
  std::string Symbol;
  /// How much of the variable it can read.
  uint64_t Bytes = 0;
  Location Where;
  /// The compiler replaces each read by the value.
  bool IsFolded = false;
  /// Each read is at an offset known from the source.
  bool IsFixed = false;
  /// Live code loads from it at an offset that is not.
  bool IsIndexed = false;
  /// Each read lies under a test that is false at compile time.
  bool IsDead = false;
  /// No live read lies outside these offsets.
  uint64_t Begin = 0, End = UINT32_MAX;
  /// If set, a kernel reads it only if that parameter is Value; or with
  /// IsUnless, only if it is not.
  std::optional<unsigned> Parameter;
  int64_t Value = 0;
  bool IsUnless = false;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("symbol", Symbol);
    Field("bytes", Bytes);
    Field("where", Where);
    Field("isFolded", IsFolded);
    Field("isFixed", IsFixed);
    Field("isIndexed", IsIndexed);
    Field("isDead", IsDead);
    Field("begin", Begin);
    Field("end", End);
    Field("parameter", Parameter);
    Field("value", Value);
    Field("isUnless", IsUnless);
  }
};

/// A kernel, or a device function that other units can call.
struct EntryPoint {
  std::string Name, Identifier, Symbol;
  Location Where;
  Linkage Link = Linkage::Strong;
  bool IsKernel = true;
  /// It is a root of the slice, so its reads depend on how it is started.
  bool IsSliced = false;
  std::vector<DeviceUse> Uses;
  /// The symbols of functions that it calls and the unit does not define.
  std::vector<std::string> Calls;
  /// A header declares it, or it is `extern "C"`: it is meant for other files.
  bool IsPublic = false;

  const DeviceUse *use(StringRef Variable) const {
    for (const DeviceUse &Use : Uses)
      if (Use.Symbol == Variable)
        return &Use;
    return nullptr;
  }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("name", Name);
    Field("identifier", Identifier);
    Field("symbol", Symbol);
    Field("where", Where);
    Field("linkage", Link);
    Field("isKernel", IsKernel);
    Field("isSliced", IsSliced);
    Field("uses", Uses);
    Field("calls", Calls);
    Field("isPublic", IsPublic);
  }
};

/// A subscript of an array in an object that a framework keeps in a constant.
struct MemberRead {
  /// The constant.
  std::string Symbol;
  /// The member's name, and the range of the subscript.
  Assignment Use;
  Location Declared;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("symbol", Symbol);
    Use.fields(Field);
    Field("declared", Declared);
  }
};

/// The device side, for the targets that cannot differ in it.
struct DevicePass {
  std::vector<Target> Targets;
  /// In the order of an unsorted bank.
  std::vector<Variable> Variables;
  /// The user's `__device__` variables, for the checks of uploads.
  std::vector<Variable> Globals;
  std::vector<EntryPoint> Entries;
  Slice Code;
  /// Of the entry points that make a read at run-time addresses, or may help
  /// to.
  std::vector<Workload> Workloads;
  std::vector<MemberRead> Members;
  /// A parse sets these two only for the checks of parameters. The toolkit's
  /// version is as in CUDA_VERSION.
  std::vector<Signature> Signatures;
  unsigned Toolkit = 0;
  /// In built code: the compiler's own banks, which have a limit of their own.
  uint64_t CompilerBytes = 0;
  /// Why a result that the user may expect is not there.
  std::string Remark;

  const EntryPoint *entry(StringRef Symbol) const {
    for (const EntryPoint &Entry : Entries)
      if (Entry.Symbol == Symbol)
        return &Entry;
    return nullptr;
  }
  const Variable *find(StringRef Symbol) const {
    for (const Variable &V : Variables)
      if (V.Symbol == Symbol)
        return &V;
    return nullptr;
  }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("targets", Targets);
    Field("variables", Variables);
    Field("globals", Globals);
    Field("entries", Entries);
    Field("code", Code);
    Field("workloads", Workloads);
    Field("members", Members);
    Field("signatures", Signatures);
    Field("toolkit", Toolkit);
    Field("compilerBytes", CompilerBytes);
    Field("remark", Remark);
  }
};

} // namespace cmem

#endif // CMEM_MODEL_DEVICECODE_H
