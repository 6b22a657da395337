//===- Gpu.cpp - What each stream is known to follow ----------------------===//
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
      Device(Root.Graph->Symbol == "main" ? Value() : Host.fresh()) {}

Value Gpu::resolve(Value Given, const Function &In) {
  return Given != Value()                ? Given
         : In.Graph->HasPerThreadDefault ? Value{0, PerThreadStream}
                                         : Legacy;
}

Gpu::Jobs Gpu::everything() const {
  Jobs Result;
  for (size_t Index = 0; Index < All.size(); ++Index)
    Result.set(Index);
  return Result;
}

/// Returns all that has ended once \p Work has.
Gpu::Jobs Gpu::add(Job Work, Jobs Before) {
  Work.Fills ? judgeUpload(Work, Before) : judgeLaunch(Work, Before);
  Before.set(All.size());
  All.push_back(std::move(Work));
  return Before;
}

Gpu::Jobs Gpu::enqueue(Value Id, std::optional<Job> Work) {
  Stream &Own = Streams[Id];
  if (Own.Graph && Work) {
    std::vector<Job> &Nodes = Graphs[*Own.Graph].Nodes;
    Work->After = Own.Nodes;
    Own.Nodes.set(Nodes.size());
    Nodes.push_back(std::move(*Work));
  }
  if (Own.Graph)
    return {};
  Jobs Before = Done;
  for (const auto &[OtherId, Other] : Streams)
    if (&Other == &Own || (Own.IsBlocking && Other.IsBlocking &&
                           (Id == Legacy || OtherId == Legacy)))
      Before |= Other.Tail;
  return Own.Tail = Work ? add(std::move(*Work), Before) : Before;
}

void Gpu::onUnseen() {
  Doubted = All.size();
  AllMayBeFilled = true;
}

void Gpu::onCutLoop(bool MayFill) {
  Done = everything();
  AllMayBeFilled |= MayFill;
}

void Gpu::onWrite(Value Address, int64_t Bytes) {
  Graphs.erase(Address);
  if (!Host[Address].IsPinned || Address.UnknownOffset)
    return;
  for (auto [Index, Upload] : enumerate(All)) {
    int64_t Into = Address.Offset - Upload.Source.Offset;
    if (Upload.IsAsync && Upload.Source.Base == Address.Base &&
        !Upload.Source.UnknownOffset &&
        (!Into || (Into > 0 ? Into < Upload.Bytes : -Into < Bytes)))
      Rewritten.emplace_back(Index, !Done.test(Index), Doubted);
  }
}

void Gpu::transfer(const Step &S, ArrayRef<Value> Arguments, Job Own) {
  Value To = Arguments[0], Kind = Arguments[3], Id = Own.Stream;
  Own.Fills = P.table(Host[To].Unit, Host[To].Symbol);
  Own.Device = Host[To].Device.value_or(Device);
  Own.Source = Arguments[1];
  Own.Offset = To.Offset;
  Own.Bytes = Arguments[2].isNumber() ? Arguments[2].Offset : 0;
  Own.IsAsync = S.What == Step::TransferAsync;
  Own.IsFromDevice = Kind == Value{0, DeviceToDevice};
  // Kernels may have changed what lies on the device.
  Own.Contents = Own.IsFromDevice || !Own.Fills
                     ? Host.fresh()
                     : Host.contents(Own.Source, Own.Bytes);
  if (To.Offset || To.UnknownOffset)
    Slotted.insert(Own.Fills);
  for (const Stream &Other : make_second_range(Streams))
    if (Other.Graph && !Own.IsAsync && Own.Fills)
      Graphs[*Other.Graph].Beside.emplace_back(Own, Other.IsBlocking &&
                                                        Id == Legacy);
  bool ToDevice =
      Own.Fills || Kind == Value{0, HostToDevice} || Own.IsFromDevice;
  Jobs Ended = enqueue(Id, Own.Fills && !To.UnknownOffset ? std::optional(Own)
                                                          : std::nullopt);
  AllMayBeFilled |= Own.Fills && To.UnknownOffset;
  // Past this size, a copy from pageable memory returns once it is staged.
  constexpr int64_t MaxAwaitedBytes = 65536;
  if (Own.Fills && !To.UnknownOffset && Own.Bytes > MaxAwaitedBytes &&
      !Host[Own.Source].IsPinned)
    Ended.reset(All.size() - 1);
  // A copy to pageable memory holds the host up, even if it is "async".
  if (Own.IsAsync ? !ToDevice && !Host[To].IsPinned : !Own.IsFromDevice)
    Done |= Ended;
  if (!ToDevice)
    Host.touch(To, {Host.fresh()});
}

void Gpu::launchGraph(Value Which, Value Id) {
  auto Known = Graphs.find(Which);
  if (Known == Graphs.end() || Streams[Id].Graph)
    return onUnseen();
  Known->second.IsLaunched = true;
  judgeSources(Known->second);
  Jobs Start = enqueue(Id);
  size_t First = All.size();
  for (Job Node : Known->second.Nodes) {
    Jobs Before = Start;
    for (unsigned Earlier : Node.After)
      Before.set(First + Earlier);
    // The next launch is meant to carry what the source holds by then.
    Node.IsAsync = false;
    if (Node.Fills && !Node.IsFromDevice)
      Node.Contents = Host.contents(Node.Source, Node.Bytes);
    Streams[Id].Tail |= add(std::move(Node), Before);
  }
}

void Gpu::run(const Step &S, ArrayRef<Value> Arguments, const Function &In,
              Value Owner) {
  auto StreamAt = [&](size_t Index) { return resolve(Arguments[Index], In); };
  // A handle whose origin was lost may be any other.
  auto IsLost = [&](Value Handle) {
    return !Handle.isNumber() && Host[Handle].IsOpaque;
  };
  switch (S.What) {
  case Step::Transfer:
  case Step::TransferAsync:
    return transfer(S, Arguments,
                    {S.Where, In.File, StreamAt(4), Device, Owner});
  case Step::Launch: {
    const Kernel &Runs =
        P.kernel(Host[Arguments[0]].Unit, Host[Arguments[0]].Symbol);
    Job Own{S.Where, In.File, StreamAt(1), Device, Owner, Runs.Name};
    copy_if(Runs.Reads, std::back_inserter(Own.Reads),
            [&](const KernelRead &Read) {
              size_t At = Read.Use->Parameter.value_or(S.Arguments.size()) + 2;
              return At >= S.Arguments.size() || !Arguments[At].isNumber() ||
                     (Arguments[At].Offset == Read.Use->Value) !=
                         Read.Use->IsUnless;
            });
    enqueue(Own.Stream, Own.Reads.empty() ? std::nullopt : std::optional(Own));
    return;
  }
  case Step::Enqueue:
    enqueue(StreamAt(0));
    return;
  case Step::WaitForStream:
    Doubted = IsLost(Arguments[0]) ? All.size() : Doubted;
    Done |= enqueue(StreamAt(0));
    return;
  case Step::WaitForDevice:
    Done = everything();
    return;
  case Step::Record:
    Doubted =
        IsLost(Arguments[0]) || IsLost(Arguments[1]) ? All.size() : Doubted;
    enqueue(StreamAt(1));
    Events[Arguments[0]] = Streams[StreamAt(1)];
    return;
  case Step::WaitForEvent:
  case Step::FollowEvent: {
    // A wait for an event that was not recorded yet does nothing.
    bool ByHost = S.What == Step::WaitForEvent;
    const Stream &Event = Events[Arguments[!ByHost]];
    Doubted = IsLost(Arguments[0]) || IsLost(Arguments[!ByHost]) ? All.size()
                                                                 : Doubted;
    (ByHost ? Done : Streams[StreamAt(0)].Tail) |= Event.Tail;
    if (!ByHost && Event.Graph) {
      Streams[StreamAt(0)].Graph = Event.Graph;
      Streams[StreamAt(0)].Nodes |= Event.Nodes;
    }
    return;
  }
  case Step::MakeStream: {
    Value Id = Host.fresh(/*IsOpaque=*/!Arguments[1].isNumber());
    Streams[Id].IsBlocking = !(Arguments[1].Offset & NonBlockingFlag);
    return Host.store(Arguments[0], Id);
  }
  case Step::FindSymbol: {
    // The address is that of the current device's copy.
    Value Address = Host.fresh();
    Host[Address] = Host[Arguments[1]];
    Host[Address].Device = Device;
    return Host.store(Arguments[0], Address);
  }
  case Step::Pin:
    Host[Arguments[0]].IsPinned = !Arguments[0].isNumber();
    return;
  case Step::SetDevice:
    Device = Arguments[0];
    return;
  case Step::GetDevice:
    return Host.store(Arguments[0], Device);
  case Step::BeginCapture: {
    // The legacy stream cannot be captured, so this one is some other.
    Stream &Own = Streams.try_emplace(StreamAt(0), Stream{false}).first->second;
    Graphs.try_emplace(*(Own.Graph = Host.fresh()));
    return;
  }
  case Step::EndCapture: {
    Value Made = Streams[StreamAt(0)].Graph.value_or(Host.fresh());
    for (auto *Each : {&Streams, &Events})
      for (Stream &Other : make_second_range(*Each))
        if (Other.Graph == Made)
          Other = {Other.IsBlocking, Other.Tail};
    if (auto Known = Graphs.find(Made); Known != Graphs.end())
      judgeCapture(Known->second);
    return Host.store(Arguments[1], Made);
  }
  case Step::LaunchGraph:
    return launchGraph(Arguments[0], StreamAt(1));
  default:
    // Threads and their locks are the rule's.
    return;
  }
}

} // namespace cmem::races
