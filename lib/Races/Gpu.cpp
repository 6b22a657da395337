//===- Gpu.cpp - What a run has queued, and what follows what -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Gpu.h"

using namespace llvm;

namespace cmem::races {

// The runtime's own values.
constexpr int64_t PerThreadStream = 2, NonBlockingFlag = 1;
constexpr int64_t HostToDevice = 1, DeviceToDevice = 3;

Gpu::Gpu(HostProgram &P, Memory &Host, const Function &Root)
    : P(P), Host(Host), Root(Root),
      Threads{{Root.Graph->Symbol == "main" ? Value() : Host.fresh()}} {}

Value Gpu::makeStream(bool IsBlocking) {
  Value Id = Host.fresh(/*IsOpaque=*/false);
  Streams[Id].IsBlocking = IsBlocking;
  return Id;
}

Value Gpu::resolve(Value Given, const Function &In) {
  if (!Given.isNumber() || Given.Offset < 0 || Given.Offset > PerThreadStream)
    return Given;
  bool IsOwn = Given.Offset ? Given.Offset == PerThreadStream
                            : In.Graph->HasPerThreadDefault;
  Value Id = IsOwn ? Value{0, PerThreadStream + Running.back()} : Legacy;
  Streams.try_emplace(Id);
  return Id;
}

Gpu::Stream *Gpu::find(Value Id) {
  auto Known = Streams.find(Id);
  return Known == Streams.end() ? nullptr : &Known->second;
}

Gpu::Jobs Gpu::everything() const {
  Jobs Result;
  for (size_t Index = 0; Index < All.size(); ++Index)
    Result.set(Index);
  return Result;
}

std::vector<Gpu::Hold> Gpu::locks() {
  auto Each = make_second_range(self().Held);
  return {Each.begin(), Each.end()};
}

/// Returns all that has ended once this has.
Gpu::Jobs Gpu::enqueue(Value Id, std::optional<Job> Work) {
  Stream *Own = find(Id);
  if (Own && Own->Graph) {
    if (Work)
      Graphs[*Own->Graph].Nodes.push_back(std::move(*Work));
    return {};
  }
  Jobs Before = Own ? Barrier | self().Done : everything();
  for (const auto &[OtherId, Other] : Streams)
    if (Own && (&Other == Own || (Own->IsBlocking && Other.IsBlocking &&
                                  (Id == Legacy || OtherId == Legacy))))
      Before |= Other.Tail;
  if (Work) {
    Work->Fills ? judgeUpload(*Work, Before) : judgeLaunch(*Work, Before);
    Before.set(All.size());
    All.push_back(std::move(*Work));
  }
  return (Own ? Own->Tail : Barrier) = Before;
}

void Gpu::waitFor(const Jobs &Finished) {
  for (unsigned Index : Finished)
    if (All[Index].Thread == Running.back() && !All[Index].LocksAtEnd)
      All[Index].LocksAtEnd = locks();
  self().Done |= Finished;
}

void Gpu::onUnseen(bool MayFill) {
  waitFor(Barrier = everything());
  AllMayBeFilled |= MayFill;
  ThreadsCoordinate |= MayFill && Running.size() > 1;
}

void Gpu::onWrite(Value Address, int64_t Bytes) {
  Graphs.erase(Address);
  if (!Host[Address].IsPinned || Address.UnknownOffset)
    return;
  for (auto [Index, Upload] : enumerate(All)) {
    int64_t Into = Address.Offset - Upload.Source.Offset;
    if (Upload.IsAsync && Upload.Source.Base == Address.Base &&
        !Upload.Source.UnknownOffset && Upload.Thread == Running.back() &&
        (!Into || (Into > 0 ? Into < Upload.Bytes : -Into < Bytes)))
      Rewritten.emplace_back(Index, !self().Done.test(Index));
  }
}

Gpu::Job Gpu::jobFor(const Step &S, const Function &In, Value Id) {
  Job Result{S.Where, In.File, Running.back()};
  Result.Stream = Id;
  Result.Device = self().Device;
  Result.Time = Clock;
  Result.Locks = locks();
  return Result;
}

void Gpu::transfer(const Step &S, ArrayRef<Value> Arguments,
                   const Function &In) {
  Value To = Arguments[0], From = Arguments[1], Kind = Arguments[3];
  bool IsAsync = S.What == Step::TransferAsync;
  Value Id = resolve(IsAsync ? Arguments[4] : Value(), In);
  std::optional<Job> Upload;
  if (const Variable *V = P.table(Host[To].Unit, Host[To].Symbol)) {
    Upload = jobFor(S, In, Id);
    Upload->Fills = V;
    Upload->Source = From;
    Upload->Bytes = Arguments[2].isNumber() ? Arguments[2].Offset : 0;
    // Kernels may have changed what lies on the device.
    Upload->Contents = Kind == Value{0, DeviceToDevice}
                           ? Host.fresh()
                           : Host.contents(From, Upload->Bytes);
    Upload->IsAsync = IsAsync;
    if (To.Offset || To.UnknownOffset)
      Slotted.insert(V);
    for (const Stream &Other : make_second_range(Streams))
      if (Other.Graph && !IsAsync && Threads.size() == 1)
        Graphs[*Other.Graph].Beside.emplace_back(*Upload, Other.IsBlocking &&
                                                              Id == Legacy);
  }
  bool ToDevice = Upload || Kind == Value{0, HostToDevice} ||
                  Kind == Value{0, DeviceToDevice};
  Jobs Ended = enqueue(Id, std::move(Upload));
  // A copy to pageable memory holds the host up, even if it is "async".
  if (IsAsync ? !ToDevice && !Host[To].IsPinned
              : Kind != Value{0, DeviceToDevice})
    waitFor(Ended);
  if (!ToDevice)
    Host.touch(To, {Host.fresh()});
}

void Gpu::launchGraph(Value Which, Value Id) {
  auto Known = Graphs.find(Which);
  if (Known == Graphs.end())
    return onUnseen();
  Known->second.IsLaunched = true;
  judgeSources(Known->second);
  for (Job Node : std::vector(Known->second.Nodes)) {
    Node.Stream = Id;
    // The next launch is meant to carry what the source holds by then.
    Node.IsAsync = false;
    if (Node.Fills)
      Node.Contents = Host.contents(Node.Source, Node.Bytes);
    enqueue(Id, std::move(Node));
  }
}

void Gpu::beginThread() {
  Thread Child{Value(), self().Done, {}, Running.back(), ++Clock};
  Running.push_back(Threads.size());
  Threads.push_back(std::move(Child));
}

void Gpu::runOnThreads(const Step &S, ArrayRef<Value> Arguments) {
  // Two mutexes that are not known may be one.
  auto Mutex = [&](Value V) {
    return Host[V].IsOpaque || V.UnknownOffset ? Value() : V;
  };
  if (S.What == Step::Coordinate) {
    ThreadsCoordinate = true;
  } else if (S.What == Step::Lock) {
    self().Held.push_back({Arguments[0], {Mutex(Arguments[1]), ++Clock}});
  } else if (S.What == Step::Unlock) {
    erase_if(self().Held,
             [&](const auto &H) { return H.first == Arguments[0]; });
  } else {
    assert(S.What == Step::Join);
    for (Thread &Child : drop_begin(Threads))
      if (Child.Parent == Running.back()) {
        Child.End = std::min(Child.End, ++Clock);
        self().Done |= Child.Done;
      }
  }
}

void Gpu::run(const Step &S, ArrayRef<Value> Arguments, const Function &In) {
  auto StreamAt = [&](size_t Index) { return resolve(Arguments[Index], In); };
  switch (S.What) {
  case Step::Transfer:
  case Step::TransferAsync:
    return transfer(S, Arguments, In);
  case Step::Launch: {
    std::optional<Job> Launch = jobFor(S, In, StreamAt(1));
    Launch->Runs =
        &P.kernel(Host[Arguments[0]].Unit, Host[Arguments[0]].Symbol);
    if (Launch->Runs->Reads.empty())
      Launch.reset();
    enqueue(StreamAt(1), std::move(Launch));
    return;
  }
  case Step::Enqueue:
    enqueue(StreamAt(0));
    return;
  case Step::WaitForStream:
    return waitFor(enqueue(StreamAt(0)));
  case Step::WaitForDevice:
    return waitFor(everything());
  case Step::Record: {
    Value Id = StreamAt(1);
    Events[Arguments[0]] = {true, enqueue(Id),
                            find(Id) ? find(Id)->Graph : std::nullopt};
    return;
  }
  case Step::WaitForEvent:
  case Step::FollowEvent: {
    bool ByHost = S.What == Step::WaitForEvent;
    auto Event = Events.find(Arguments[!ByHost]);
    Jobs Ended = Event == Events.end() ? everything() : Event->second.Tail;
    Stream *Follower = ByHost ? nullptr : find(StreamAt(0));
    if (ByHost)
      return waitFor(Ended);
    (Follower ? Follower->Tail : Barrier) |= Ended;
    if (Follower && Event != Events.end() && Event->second.Graph)
      Follower->Graph = Event->second.Graph;
    return;
  }
  case Step::MakeStream:
    return Host.store(Arguments[0],
                      Arguments[1].isNumber()
                          ? makeStream(!(Arguments[1].Offset & NonBlockingFlag))
                          : Host.fresh());
  case Step::Pin:
    Host[Arguments[0]].IsPinned = !Arguments[0].isNumber();
    return;
  case Step::SetDevice:
    self().Device = Arguments[0];
    return;
  case Step::GetDevice:
    return Host.store(Arguments[0], self().Device);
  case Step::BeginCapture: {
    // The legacy stream cannot be captured, so this one is some other.
    Stream &Own = Streams.try_emplace(StreamAt(0), Stream{false}).first->second;
    Graphs.try_emplace(*(Own.Graph = Host.fresh()));
    return;
  }
  case Step::EndCapture: {
    Stream *Own = find(StreamAt(0));
    Value Made = Own && Own->Graph ? *Own->Graph : Host.fresh();
    for (auto *Each : {&Streams, &Events})
      for (Stream &Other : make_second_range(*Each))
        if (Other.Graph == Made)
          Other.Graph.reset();
    if (Host[StreamAt(0)].IsOpaque && !StreamAt(0).isNumber())
      Streams.erase(StreamAt(0));
    if (auto Known = Graphs.find(Made); Known != Graphs.end())
      judgeCapture(Known->second);
    return Host.store(Arguments[1], Made);
  }
  case Step::LaunchGraph:
    return launchGraph(Arguments[0], StreamAt(1));
  default:
    return runOnThreads(S, Arguments);
  }
}

} // namespace cmem::races
