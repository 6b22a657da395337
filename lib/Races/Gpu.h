//===- Gpu.h - What each stream is known to follow --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes the calls of one thread, in order. Each upload and launch gets the set
/// of those that are sure to end before it starts, and each pair that could
/// conflict is judged by that. Time runs to the right; a and b are streams.
///
///   BeforeFirstUpload        a: [kernel] [upload]
///   UploadOvertakesKernel    a: [kernel........]
///                            b:     [upload]
///   KernelOvertakesUpload    a: [other work] [upload]
///                            b:     [kernel]
///   SourceRewritten          a: [other work] [upload of p]
///                            host:   *p = next
///   CapturedSourceRewritten  capture upload of p, *p = next, [graph]
///   SourceDead               capture upload of p, p dies, [graph]
///   FailsInCapture           begin capture, synchronous upload
///   MissingFromGraph         the same, in a non-blocking stream
///   OtherDevice              device 0: [upload]     device 1: [kernel]
///   OtherObject              A(): upload   B(): upload   A.run(): [kernel]
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_RACES_GPU_H
#define CMEM_LIB_RACES_GPU_H

#include "HostProgram.h"
#include "Memory.h"
#include "llvm/ADT/SparseBitVector.h"

namespace cmem::races {

/// One pair of an upload and a launch, on one path.
struct Evidence {
  Hazard What;
  bool Occurs;
};

class Gpu {
public:
  Gpu(HostProgram &P, Memory &Host, const Function &Root);

  /// \p Owner is the object whose method takes the step, or zero.
  void run(const Step &S, ArrayRef<Value> Arguments, const Function &In,
           Value Owner);
  /// Host code writes there. Zero \p Bytes is any part of the object.
  void onWrite(Value Address, int64_t Bytes);
  /// Code that was not followed has run, and may have waited for anything.
  void onUnseen();
  /// Iterations that were not run would have waited as those that were.
  void onCutLoop(bool MayFill);
  std::vector<Evidence> finish();

private:
  static constexpr Value Legacy{0, 1};
  using Jobs = llvm::SparseBitVector<>;

  /// An upload, or a launch of a kernel that reads a symbol.
  struct Job {
    Location Where;
    unsigned File = 0;
    Value Stream, Device, Owner;
    StringRef Kernel;
    std::vector<KernelRead> Reads;
    const Variable *Fills = nullptr;
    Value Source, Contents;
    int64_t Offset = 0, Bytes = 0;
    bool IsAsync = false, IsFromDevice = false;
    /// In a graph: the nodes that it follows.
    Jobs After{};
  };
  /// Also an event.
  struct Stream {
    bool IsBlocking = true;
    Jobs Tail{};
    /// The graph that it is captured into, and its last nodes there.
    std::optional<Value> Graph;
    Jobs Nodes{};
  };
  struct Graph {
    std::vector<Job> Nodes;
    /// The synchronous uploads during its capture, and whether each fails.
    std::vector<std::pair<Job, bool>> Beside;
    bool IsLaunched = false;
  };

  Value resolve(Value Given, const Function &In);
  Jobs add(Job Work, Jobs Before);
  Jobs enqueue(Value Id, std::optional<Job> Work = std::nullopt);
  Jobs everything() const;
  void transfer(const Step &S, ArrayRef<Value> Arguments, Job Own);
  void launchGraph(Value Which, Value Id);

  // Judge.cpp
  bool conflict(const Job &Upload, const Job &Launch) const;
  const Job *lastUpload(const Variable *V, const Job &Launch,
                        size_t Before) const;
  const Job *readerOf(const Job &Upload, ArrayRef<Job> Among) const;
  void note(Hazard::Kind What, const Job &Upload, const Job &Launch,
            bool Occurs, size_t Earlier = SIZE_MAX);
  void judgeUpload(const Job &Upload, const Jobs &Before);
  void judgeLaunch(const Job &Launch, const Jobs &Before);
  void judgeCapture(const Graph &Captured);
  void judgeSources(const Graph &Captured);

  HostProgram &P;
  Memory &Host;
  Function Root;
  std::vector<Job> All;
  /// Those that the host has waited for.
  Jobs Done;
  /// Unseen code may have waited for this many of the first.
  size_t Doubted = 0;
  Value Device;
  std::map<Value, Stream> Streams, Events;
  std::map<Value, Graph> Graphs;
  bool AllMayBeFilled = false;
  /// Those with slots, of which a kernel may read just its own.
  llvm::DenseSet<const Variable *> Slotted;
  /// The launches that found a variable empty, until it is uploaded.
  std::vector<std::pair<const Variable *, Job>> Early;
  /// The uploads whose pinned source was written, whether too soon, and
  /// Doubted.
  std::vector<std::tuple<size_t, bool, size_t>> Rewritten;
  std::vector<Evidence> Found;
};

} // namespace cmem::races

#endif // CMEM_LIB_RACES_GPU_H
