//===- Flow.h - Host functions as graphs of steps ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// What is left of a host function for the question of order: its control flow,
/// the calls that queue or wait for work on a GPU, and the values that those
/// are given. It names other functions by symbol, so the graphs of all units
/// join at the merge.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_MODEL_FLOW_H
#define CMEM_MODEL_FLOW_H

#include "cmem/Model/Location.h"
#include "cmem/Support/LLVM.h"
#include <vector>

namespace cmem {

/// An expression without side effects. An object is known by its address.
struct Term {
  enum Kind : uint8_t {
    Unknown,
    Literal,
    /// The address of the slot Number of the function Name, or with no name of
    /// the running one. Slot 0 holds `this`, and the parameters follow.
    Local,
    /// The address of a variable or a function, by its symbol. With a Number of
    /// 1, it is the unit's own.
    Global,
    /// What lies at Parts[0].
    Load,
    /// The same, for a stream.
    LoadStream,
    /// The operator or the pure function Name, of Parts. "any" is one of them,
    /// and "thread" the number of an OpenMP thread.
    Apply,
  };
  Kind What = Unknown;
  int64_t Number = 0;
  std::string Name;
  std::vector<Term> Parts;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("is", What);
    Field("n", Number);
    Field("name", Name);
    Field("of", Parts);
  }
};

inline ArrayRef<StringRef> enumNames(Term::Kind) {
  static constexpr StringRef Names[] = {
      "unknown", "literal", "local", "global", "load", "load-stream", "apply"};
  return Names;
}

struct Step {
  /// Each is given with its arguments.
  enum Kind : uint8_t {
    // Steps on the host's memory.
    Store,  ///< address, value, bytes
    Copy,   ///< address, address, bytes
    Touch,  ///< address that is written somehow, and what from
    Fresh,  ///< address that gets a new value, and what that may come from
    Append, ///< vector, value, bytes
    Free,   ///< address
    Return, ///< value

    Call, ///< function, address of the result, `this`, arguments
    /// Code that is not followed. It may wait for anything, or fill anything.
    Unseen, ///< function, and the streams that it is given

    Spawn, ///< as Call
    Join,
    Lock,   ///< holder, mutex
    Unlock, ///< holder or mutex
    /// Threads take turns in some other way.
    Coordinate,

    Transfer,      ///< to, from, bytes, kind
    TransferAsync, ///< the same, and the stream
    Launch,        ///< kernel, stream, arguments
    Enqueue,       ///< stream
    WaitForStream, ///< stream
    WaitForEvent,  ///< event
    WaitForDevice,
    MakeStream,   ///< address, flags; an event is made so too
    Record,       ///< event, stream
    FollowEvent,  ///< stream, event
    Pin,          ///< address
    SetDevice,    ///< number
    GetDevice,    ///< address
    BeginCapture, ///< stream
    EndCapture,   ///< stream, address
    LaunchGraph,  ///< graph, stream
    FindSymbol,   ///< address, variable
  };
  Kind What = Unseen;
  std::vector<Term> Arguments;
  /// Only of the calls of CUDA's runtime.
  Location Where;
  /// Each thread of an OpenMP team takes it.
  bool IsParallel = false;

  bool isOnMemory() const { return What <= Return; }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("is", What);
    Field("of", Arguments);
    Field("isParallel", IsParallel);
    Field("where", Where);
  }
};

inline ArrayRef<StringRef> enumNames(Step::Kind) {
  static constexpr StringRef Names[] = {"store",
                                        "copy",
                                        "touch",
                                        "fresh",
                                        "append",
                                        "free",
                                        "return",
                                        "call",
                                        "unseen",
                                        "spawn",
                                        "join",
                                        "lock",
                                        "unlock",
                                        "coordinate",
                                        "transfer",
                                        "transfer-async",
                                        "launch",
                                        "enqueue",
                                        "wait-for-stream",
                                        "wait-for-event",
                                        "wait-for-device",
                                        "make-stream",
                                        "record",
                                        "follow-event",
                                        "pin",
                                        "set-device",
                                        "get-device",
                                        "begin-capture",
                                        "end-capture",
                                        "launch-graph",
                                        "find-symbol"};
  static_assert(std::size(Names) == Step::FindSymbol + 1);
  return Names;
}

struct FlowBlock {
  std::vector<Step> Steps;
  /// With two, the first is taken if Condition holds. A way that can only end
  /// the program is left out.
  std::vector<unsigned> Next;
  Term Condition;
  /// Next is the body and the exit of a loop.
  bool IsLoop = false;

  /// Visits each variable and function that a step names.
  void
  forEachGlobal(function_ref<void(const Step &, const Term &)> Visit) const;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("steps", Steps);
    Field("next", Next);
    Field("condition", Condition);
    Field("isLoop", IsLoop);
  }
};

struct HostFunction {
  std::string Name, Symbol;
  Location Where;
  /// No other unit can name it; or each that does has its own definition.
  bool IsLocal = false, IsInline = false;
  /// Stream 0 is the thread's own, as `--default-stream=per-thread` makes it.
  bool HasPerThreadDefault = false;
  /// It starts at the first.
  std::vector<FlowBlock> Blocks;
  /// What another file spells to call it.
  std::string Identifier;
  /// It is an instance of a template that other units can link to.
  bool IsInstantiated = false;
  /// It is a method, or takes a changeable struct first, as a C library does.
  bool TakesObject = false, IsConstructor = false;

  bool isExported() const { return !IsLocal && (!IsInline || IsInstantiated); }
  /// Whether it has a stream, a thread or a graph of its own.
  bool mayBeConcurrent() const;

  /// A summary is a file, and may have been damaged.
  bool isWellFormed() const;
  void
  forEachGlobal(function_ref<void(const Step &, const Term &)> Visit) const {
    for (const FlowBlock &Block : Blocks)
      Block.forEachGlobal(Visit);
  }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("name", Name);
    Field("symbol", Symbol);
    Field("where", Where);
    Field("isLocal", IsLocal);
    Field("isInline", IsInline);
    Field("hasPerThreadDefault", HasPerThreadDefault);
    Field("blocks", Blocks);
    Field("identifier", Identifier);
    Field("isInstantiated", IsInstantiated);
    Field("takesObject", TakesObject);
    Field("isConstructor", IsConstructor);
  }
};

} // namespace cmem

#endif // CMEM_MODEL_FLOW_H
