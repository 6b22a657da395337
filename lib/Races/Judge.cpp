//===- Judge.cpp - Which pairs of an upload and a launch are hazards ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Gpu.h"

using namespace llvm;

namespace cmem::races {

/// Whether \p Launch may read the bytes that \p Upload writes.
bool Gpu::conflict(const Job &Upload, const Job &Launch) const {
  return Upload.Fills && Launch.Runs && Upload.Device == Launch.Device &&
         any_of(Launch.Runs->Reads, [&](const auto &Read) {
           return Read.first == Upload.Fills &&
                  (Read.second || !Upload.Bytes ||
                   uint64_t(Upload.Bytes) >= Upload.Fills->Bytes);
         });
}

/// The one that the thread of \p Launch made last, among the first jobs.
const Gpu::Job *Gpu::lastUpload(const Variable *V, const Job &Launch,
                                size_t Before) const {
  for (const Job &Each : reverse(ArrayRef(All).take_front(Before)))
    if (Each.Fills == V && Each.Thread == Launch.Thread &&
        conflict(Each, Launch))
      return &Each;
  return nullptr;
}

const Gpu::Job *Gpu::readerOf(const Job &Upload, ArrayRef<Job> Among) const {
  const Job *Reader =
      find_if(Among, [&](const Job &Each) { return conflict(Upload, Each); });
  return Reader == Among.end() ? nullptr : Reader;
}

void Gpu::note(Hazard::Kind What, const Job &Upload, const Job &Launch,
               bool Occurs) {
  Found.push_back({{What, Upload.Fills, Upload.Unit, Upload.Where, Launch.Where,
                    Launch.Runs->Name, Root.Graph},
                   Occurs});
}

void Gpu::judgeUpload(const Job &Upload, const Jobs &Before) {
  erase_if(Early, [&](const auto &Each) {
    if (Each.first == Upload.Fills && Each.second.Thread == Upload.Thread)
      note(Hazard::BeforeFirstUpload, Upload, Each.second, true);
    return Each.first == Upload.Fills;
  });
  for (auto [Index, Launch] : enumerate(All)) {
    if (Launch.Thread != Upload.Thread || !conflict(Upload, Launch))
      continue;
    const Job *Own = lastUpload(Upload.Fills, Launch, Index);
    bool Occurs =
        !Before.test(Index) && (!Own || Own->Contents != Upload.Contents);
    // Only a second call of the root has another stream of the caller's.
    if (Host[Launch.Stream].IsCallers || Host[Upload.Stream].IsCallers) {
      if (Launch.Stream != Upload.Stream && Own && Own->Where == Upload.Where &&
          Host[Upload.Contents].IsCallers && Host[Launch.Stream].IsCallers)
        note(Hazard::CallersStreams, Upload, Launch, Occurs);
    } else {
      note(Hazard::UploadOvertakesKernel, Upload, Launch, Occurs);
    }
  }
}

void Gpu::judgeLaunch(const Job &Launch, const Jobs &Before) {
  for (const Variable *V : make_first_range(Launch.Runs->Reads)) {
    const Job *Any = nullptr;
    bool MayBeHere = AllMayBeFilled || !P.isFilledOnlyBy(Root, *V) ||
                     !Launch.Device.isNumber();
    for (const Job &Each : All) {
      if (Each.Fills != V)
        continue;
      Any = &Each;
      MayBeHere |= Each.Device == Launch.Device || !Each.Device.isNumber();
    }
    if (Any) {
      note(Hazard::OtherDevice, *Any, Launch, !MayBeHere);
      note(Hazard::BeforeFirstUpload, *Any, Launch, false);
    } else if (!MayBeHere) {
      Early.emplace_back(V, Launch);
    }

    const Job *Upload = lastUpload(V, Launch, All.size());
    if (!Upload || Host[Launch.Stream].IsCallers ||
        Host[Upload->Stream].IsCallers)
      continue;
    // The same bytes may have arrived by an earlier upload.
    bool HasArrived = false;
    for (const Job &Each : reverse(All)) {
      if (Each.Fills != V || !conflict(Each, Launch))
        continue;
      if (Each.Contents != Upload->Contents)
        break;
      HasArrived |= Before.test(&Each - All.data());
    }
    note(Hazard::KernelOvertakesUpload, *Upload, Launch, !HasArrived);
  }
}

void Gpu::judgeCapture(const Graph &Captured) {
  for (const auto &[Upload, Fails] : Captured.Beside)
    if (const Job *Launch = readerOf(Upload, Captured.Nodes))
      note(Fails ? Hazard::FailsInCapture : Hazard::MissingFromGraph, Upload,
           *Launch, true);
  for (auto [Index, Upload] : enumerate(Captured.Nodes)) {
    ArrayRef<Job> Later = ArrayRef(Captured.Nodes).drop_front(Index + 1);
    if (const Job *Launch = readerOf(Upload, Later))
      note(Hazard::CapturedSourceRewritten, Upload, *Launch,
           any_of(Later, [&, &Upload = Upload](const Job &Next) {
             return Next.Fills && Next.Source == Upload.Source &&
                    Next.Bytes == Upload.Bytes &&
                    Next.Contents != Upload.Contents;
           }));
  }
}

void Gpu::judgeSources(const Graph &Captured) {
  for (const Job &Upload : Captured.Nodes)
    if (const Job *Launch = readerOf(Upload, Captured.Nodes))
      note(Hazard::SourceDead, Upload, *Launch, Host[Upload.Source].IsDead);
}

void Gpu::judgeThreads() {
  auto AreConcurrent = [&](const Job &A, const Job &B) {
    const Thread &Own = Threads[A.Thread], &Other = Threads[B.Thread];
    if (Own.Parent == B.Thread && A.Thread)
      return Own.Start <= B.Time && B.Time < Own.End;
    if (Other.Parent == A.Thread && B.Thread)
      return Other.Start <= A.Time && A.Time < Other.End;
    return Own.Parent == Other.Parent && Own.Start < Other.End &&
           Other.Start < Own.End;
  };
  for (auto [Index, Launch] : enumerate(All)) {
    for (const Job &Other : All) {
      if (Other.Thread == Launch.Thread || !conflict(Other, Launch) ||
          !AreConcurrent(Launch, Other))
        continue;
      const Job *Own = lastUpload(Other.Fills, Launch, Index);
      if (!Own || Own->Contents == Other.Contents)
        continue;
      auto KeepsOut = [&](ArrayRef<Hold> Later) {
        return any_of(Own->Locks, [&](const Hold &Held) {
          return is_contained(Later, Held) &&
                 any_of(Other.Locks, [&](const Hold &Theirs) {
                   return Theirs.first == Held.first;
                 });
        });
      };
      const Stream *Mine = find(Launch.Stream), *Theirs = find(Other.Stream);
      bool StreamsAreOrdered =
          !Mine || !Theirs || Mine == Theirs ||
          (Mine->IsBlocking && Theirs->IsBlocking &&
           (Launch.Stream == Legacy || Other.Stream == Legacy));
      note(Hazard::SharedByThreads, *Own, Launch, !KeepsOut(Launch.Locks));
      // An event may order the streams.
      note(Hazard::LockEndsEarly, *Own, Launch,
           KeepsOut(Launch.Locks) && !StreamsAreOrdered && Events.empty() &&
               !(Launch.LocksAtEnd && KeepsOut(*Launch.LocksAtEnd)));
    }
  }
}

std::vector<Evidence> Gpu::finish() {
  for (auto [Index, IsTooSoon] : Rewritten)
    if (const Job *Launch =
            readerOf(All[Index], ArrayRef(All).drop_front(Index)))
      note(Hazard::SourceRewritten, All[Index], *Launch, IsTooSoon);
  // A graph that outlives the root is launched by its caller.
  for (const Graph &Captured : make_second_range(Graphs))
    if (!Captured.IsLaunched && Root.Graph->Symbol != "main" && !AllMayBeFilled)
      judgeSources(Captured);
  if (Threads.size() > 1 && !ThreadsCoordinate)
    judgeThreads();
  erase_if(Found, [&](const Evidence &E) {
    return Slotted.contains(E.What.Var) &&
           E.What.What >= Hazard::UploadOvertakesKernel &&
           E.What.What <= Hazard::LockEndsEarly;
  });
  return std::move(Found);
}

} // namespace cmem::races
