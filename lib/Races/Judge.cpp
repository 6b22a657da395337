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
  return Upload.Device == Launch.Device &&
         any_of(Launch.Reads, [&](const KernelRead &Read) {
           return Read.Var == Upload.Fills &&
                  Read.overlaps(Upload.Offset, Upload.Bytes);
         });
}

/// The last that \p Launch may read, among the first jobs.
const Gpu::Job *Gpu::lastUpload(const Variable *V, const Job &Launch,
                                size_t Before) const {
  for (const Job &Each : reverse(ArrayRef(All).take_front(Before)))
    if (Each.Fills == V && conflict(Each, Launch))
      return &Each;
  return nullptr;
}

const Gpu::Job *Gpu::readerOf(const Job &Upload, ArrayRef<Job> Among) const {
  const Job *Reader =
      find_if(Among, [&](const Job &Each) { return conflict(Upload, Each); });
  return Reader == Among.end() ? nullptr : Reader;
}

/// \p Earlier is the job that something should have waited for.
void Gpu::note(Hazard::Kind What, const Job &Upload, const Job &Launch,
               bool Occurs, size_t Earlier) {
  auto IsLost = [&](const Job &Each) {
    return !Each.Stream.isNumber() && Host[Each.Stream].IsOpaque;
  };
  bool IsOfStreams = Earlier != SIZE_MAX;
  if (IsOfStreams && Slotted.contains(Upload.Fills) &&
      any_of(Launch.Reads, [&](const KernelRead &Read) {
        return Read.Var == Upload.Fills && !Read.Use->IsFixed;
      }))
    return;
  Found.push_back(
      {{What, Upload.Fills, Upload.File, Upload.Where, Launch.Where,
        Launch.Kernel.str(), Root.Graph,
        IsOfStreams && (Earlier < Doubted || IsLost(Upload) || IsLost(Launch))},
       Occurs});
}

void Gpu::judgeUpload(const Job &Upload, const Jobs &Before) {
  erase_if(Early, [&](const auto &Each) {
    if (Each.first == Upload.Fills)
      note(Hazard::BeforeFirstUpload, Upload, Each.second, true);
    return Each.first == Upload.Fills;
  });
  for (auto [Index, Launch] : enumerate(All))
    if (!Before.test(Index) && conflict(Upload, Launch))
      if (const Job *Own = lastUpload(Upload.Fills, Launch, Index);
          !Own || Own->Contents != Upload.Contents)
        note(Hazard::UploadOvertakesKernel, Upload, Launch, true, Index);
}

void Gpu::judgeLaunch(const Job &Launch, const Jobs &Before) {
  for (const KernelRead &Read : Launch.Reads) {
    const Variable *V = Read.Var;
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
    if (!Upload)
      continue;
    // The same bytes may have arrived by an earlier upload.
    bool HasArrived = false, IsSame = true;
    for (const Job &Each : reverse(All)) {
      if (Each.Fills != V || !conflict(Each, Launch))
        continue;
      IsSame &= Each.Contents == Upload->Contents;
      HasArrived |= IsSame && Before.test(&Each - All.data());
      if (Each.Owner != Launch.Owner || Launch.Owner.isNumber())
        continue;
      if (!IsSame && Each.Where == Upload->Where &&
          Each.Offset == Upload->Offset && Each.Contents != Upload->Contents)
        note(Hazard::OtherObject, *Upload, Launch, true);
      if (!IsSame || HasArrived)
        break;
    }
    if (!HasArrived)
      note(Hazard::KernelOvertakesUpload, *Upload, Launch, true,
           Upload - All.data());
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
             return Next.Fills && !Next.IsFromDevice &&
                    Next.Source == Upload.Source &&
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

std::vector<Evidence> Gpu::finish() {
  for (auto [Index, IsTooSoon, Unsure] : Rewritten)
    if (const Job *Launch =
            readerOf(All[Index], ArrayRef(All).drop_front(Index))) {
      note(Hazard::SourceRewritten, All[Index], *Launch, IsTooSoon);
      Found.back().What.IsUndecided = Index < Unsure;
    }
  // A graph that outlives the root is launched by its caller.
  for (const Graph &Captured : make_second_range(Graphs))
    if (!Captured.IsLaunched && Root.Graph->Symbol != "main" && !AllMayBeFilled)
      judgeSources(Captured);
  return std::move(Found);
}

} // namespace cmem::races
