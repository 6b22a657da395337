//===- Gpu.h - What a run has queued, and what follows what -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes the calls of one run, in order. Each upload and launch gets the set of
/// those that are sure to end before it starts, and each pair that could
/// conflict is judged by that. A stream or an event that is not known follows
/// everything.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_RACES_GPU_H
#define CMEM_LIB_RACES_GPU_H

#include "HostProgram.h"
#include "Memory.h"
#include "llvm/ADT/SparseBitVector.h"
#include <optional>

namespace cmem::races {

/// One pair of an upload and a launch, on one path.
struct Evidence {
  Hazard What;
  bool Occurs;
};

class Gpu {
public:
  Gpu(HostProgram &P, Memory &Host, const Function &Root);

  void run(const Step &S, ArrayRef<Value> Arguments, const Function &In);
  /// Host code writes there. Zero \p Bytes is any part of the object.
  void onWrite(Value Address, int64_t Bytes);
  /// Code that was not followed has run.
  void onUnseen(bool MayFill = true);
  Value makeStream(bool IsBlocking);
  void beginThread();
  void endThread() { Running.pop_back(); }

  std::vector<Evidence> finish();

private:
  static constexpr Value Legacy{0, 1};

  using Jobs = llvm::SparseBitVector<>;
  /// A mutex, and which time it was taken.
  using Hold = std::pair<Value, unsigned>;

  /// An upload, or a launch of a kernel that reads a constant.
  struct Job {
    Location Where;
    unsigned Unit = 0, Thread = 0;
    const Kernel *Runs = nullptr;
    const Variable *Fills = nullptr;
    Value Source, Contents, Stream, Device;
    int64_t Bytes = 0;
    bool IsAsync = false;
    /// Its place among the starts and joins of threads.
    unsigned Time = 0;
    std::vector<Hold> Locks;
    /// Those that its thread still had when it knew it to be done.
    std::optional<std::vector<Hold>> LocksAtEnd;
  };
  struct Stream {
    bool IsBlocking = true;
    Jobs Tail;
    /// The graph that it is captured into.
    std::optional<Value> Graph;
  };
  struct Thread {
    Value Device;
    Jobs Done;
    std::vector<std::pair<Value, Hold>> Held;
    unsigned Parent = 0, Start = 0, End = ~0U;
  };
  struct Graph {
    std::vector<Job> Nodes;
    /// The synchronous uploads during its capture, and whether each fails.
    std::vector<std::pair<Job, bool>> Beside;
    bool IsLaunched = false;
  };

  Thread &self() { return Threads[Running.back()]; }
  std::vector<Hold> locks();
  Value resolve(Value Given, const Function &In);
  Stream *find(Value Id);
  Jobs enqueue(Value Id, std::optional<Job> Work = std::nullopt);
  void waitFor(const Jobs &Finished);
  Jobs everything() const;
  Job jobFor(const Step &S, const Function &In, Value Id);
  void transfer(const Step &S, ArrayRef<Value> Arguments, const Function &In);
  void launchGraph(Value Which, Value Id);
  void runOnThreads(const Step &S, ArrayRef<Value> Arguments);

  // Judge.cpp
  bool conflict(const Job &Upload, const Job &Launch) const;
  const Job *lastUpload(const Variable *V, const Job &Launch,
                        size_t Before) const;
  void note(Hazard::Kind What, const Job &Upload, const Job &Launch,
            bool Occurs);
  void judgeUpload(const Job &Upload, const Jobs &Before);
  void judgeLaunch(const Job &Launch, const Jobs &Before);
  void judgeCapture(const Graph &Captured);
  void judgeSources(const Graph &Captured);
  void judgeThreads();
  const Job *readerOf(const Job &Upload, ArrayRef<Job> Among) const;

  HostProgram &P;
  Memory &Host;
  Function Root;
  std::vector<Job> All;
  /// All later work on a GPU follows these.
  Jobs Barrier;
  std::map<Value, Stream> Streams;
  std::map<Value, Stream> Events;
  std::map<Value, Graph> Graphs;
  std::vector<Thread> Threads;
  std::vector<unsigned> Running = {0};
  unsigned Clock = 0;
  bool ThreadsCoordinate = false, AllMayBeFilled = false;
  /// Those that are uploaded at an offset, of which a kernel may read one part.
  llvm::DenseSet<const Variable *> Slotted;
  /// The launches that found a variable empty, until it is uploaded.
  std::vector<std::pair<const Variable *, Job>> Early;
  /// The uploads whose pinned source was written, and whether too soon.
  std::vector<std::pair<size_t, bool>> Rewritten;
  std::vector<Evidence> Found;
};

} // namespace cmem::races

#endif // CMEM_LIB_RACES_GPU_H
