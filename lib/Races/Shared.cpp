//===- Shared.cpp - Which uses of a symbol can overlap --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Shared.h"
#include "cmem/Support/Serialize.h"
#include "llvm/ADT/SetOperations.h"

using namespace llvm;

namespace cmem::races {

namespace {
struct Ruling {
  Hazard::Kind What;
  /// It takes two threads, and only the callers know whether they have them.
  bool NeedsThreads = false;
};
} // namespace

static bool isPerCall(const Observations &Seen, const Access &Upload) {
  // Two entries may each upload a fixed table of their own.
  return Upload.Data & PerCall ||
         any_of(Seen.Uploads, [&](const Access *Other) {
           return Other->Var == Upload.Var && Other->From != Upload.From &&
                  !Other->HasSlot && !Other->From->IsCalled &&
                  argumentOf(*Other->At, 0).Name ==
                      argumentOf(*Upload.At, 0).Name &&
                  serialize(argumentOf(*Other->At, 1)) !=
                      serialize(argumentOf(*Upload.At, 1));
         });
}

/// Repeating the only upload of a table that nothing writes changes no byte.
static bool isFixed(const Observations &Seen, const Access &Upload) {
  return Upload.Table && !Seen.Assigned.contains(Upload.Table) &&
         none_of(Seen.Uploads, [&](const Access *Other) {
           return Other->Var == Upload.Var && Other->At != Upload.At;
         });
}

/// Whether no lock keeps the symbol's other uploads out. Each instance of a
/// template has its own static mutex.
static bool lacksCommonLock(const Observations &Seen, const Access &Upload) {
  return Upload.IsUnlocked || any_of(Seen.Uploads, [&](const Access *Other) {
           return Other->Var == Upload.Var && !Other->Held.empty() &&
                  !Other->Held.count(nullptr) && !Upload.Held.count(nullptr) &&
                  !set_intersects(Other->Held, Upload.Held);
         });
}

/// Whether the stream of \p Launch can differ between calls.
static bool hasForeignStream(const Access &Launch) {
  return Launch.Stream & (Launch.Stream & Made   ? Objects
                          : Launch.Stream & Kept ? PerCall
                                                 : PerCall | Unseen);
}

/// For a kernel that may still run when its call returns.
static std::optional<Ruling> ruleOnReturn(const Observations &Seen,
                                          const Access &Upload,
                                          const Access &Launch) {
  bool IsOwn = Upload.From == Launch.From;
  if (!(IsOwn ? isPerCall(Seen, Upload) || Upload.Var->OnDevice.MayBeWritten
              : Upload.Data & PerCall))
    return std::nullopt;
  // A wait for the last call's kernel keeps out no thread that waited too.
  if (!Upload.IsUnfenced)
    return IsOwn && hasForeignStream(Launch) && lacksCommonLock(Seen, Upload)
               ? std::optional(Ruling{Hazard::SharedByCalls, true})
               : std::nullopt;
  if (hasForeignStream(Launch))
    return Ruling{IsOwn ? Hazard::SharedByCalls : Hazard::SharedBySetter};
  if (IsOwn && Upload.Device & PerCall && Upload.IsUnlocked)
    return Ruling{Hazard::SharedOnDevice};
  return std::nullopt;
}

static std::optional<Ruling> ruleOn(const Observations &Seen, Fact What,
                                    const Access &Upload,
                                    const Access &Launch) {
  const HostFunction &Entry = *Launch.From->Start.Graph;
  bool IsOwn = Upload.From == Launch.From;
  if (What == NotWalked)
    return isFixed(Seen, Upload)
               ? std::nullopt
               : std::optional(Ruling{Hazard::UploadOvertakesKernel});
  if (IsOwn && Upload.IsContended && !(Upload.Device & Threads) &&
      (Upload.Data & (Threads | Counter | Unseen) || Upload.HasRival)) {
    if (What == Unlocked)
      return Ruling{Hazard::SharedByThreads};
    if (What == OutlivesLock && Launch.Stream & Threads && !Upload.IsInLegacy)
      return Ruling{Hazard::LockEndsEarly};
  }
  if (Launch.From->isMain() || Upload.From->isMain())
    return std::nullopt;
  if (What == Downloads && Upload.Var->OnDevice.MayBeWritten &&
      !Launch.From->IsCalled && (Entry.TakesObject || Launch.Stream & Callers))
    return Ruling{Hazard::SharedResult, !Entry.TakesObject};
  if (!IsOwn && What == Follows && Upload.From->Start.Graph->IsConstructor &&
      Entry.TakesObject && Upload.Data & Callers)
    return Ruling{Hazard::SharedByObjects};
  if (What == OutlivesCall || What == MayOutliveCall)
    return ruleOnReturn(Seen, Upload, Launch);
  return std::nullopt;
}

static std::optional<Hazard> hazardOf(const Linked &Link,
                                      const Observations &Seen, Fact What,
                                      const Access &Upload,
                                      const Access &Launch) {
  std::optional<Ruling> Ruled = ruleOn(Seen, What, Upload, Launch);
  if (!Ruled)
    return std::nullopt;
  auto IsOneOf = [&](ArrayRef<Hazard::Kind> Kinds) {
    return is_contained(Kinds, Ruled->What);
  };
  bool IsOfThreads = IsOneOf({Hazard::SharedByThreads, Hazard::LockEndsEarly});
  // In a program, the callers that were not seen decide.
  bool IsOpen = Link.Files.hasOutsideUsers(Launch.From->Start.File);
  if (!IsOpen && !IsOfThreads && What != NotWalked &&
      (Ruled->NeedsThreads ||
       !IsOneOf({Hazard::SharedByCalls, Hazard::SharedBySetter})))
    return std::nullopt;
  bool IsSure = IsOfThreads
                    ? !Seen.Coordinated.contains(Launch.From) &&
                          (Upload.Data & (Threads | Counter) || Upload.HasRival)
                    : IsOpen && What != MayOutliveCall && What != NotWalked;
  const Access &Called =
      IsOneOf({Hazard::SharedByObjects, Hazard::SharedBySetter}) ? Upload
                                                                 : Launch;
  return Hazard{Ruled->What,
                Launch.Var,
                Upload.File,
                Upload.At->Where,
                Launch.At->Where,
                Launch.Kernel.str(),
                Called.From->Start.Graph,
                !IsSure || Upload.HasSlot || Ruled->NeedsThreads};
}

std::vector<Hazard> judgeSharing(const Linked &Link, const Observations &Seen) {
  std::vector<Hazard> Found;
  for (auto [What, Each] : Seen.Facts) {
    const Access &Launch = *Each.second;
    // With no upload of its own, a launch reads what any other entry has set.
    for (const Access *Upload :
         Each.first ? ArrayRef(Each.first) : Seen.Uploads.getArrayRef()) {
      if (Upload->Var != Launch.Var || (Upload->HasSlot && Launch.IsIndexed) ||
          (!Each.first && (Upload->From == Launch.From ||
                           Upload->From->IsCalled || Launch.From->IsCalled)))
        continue;
      if (auto Own = hazardOf(Link, Seen, Fact(What), *Upload, Launch))
        Found.push_back(std::move(*Own));
    }
  }
  // The facts came from sets of addresses, whose order differs between runs.
  sort(Found, [](const Hazard &A, const Hazard &B) {
    return std::tie(A.Upload, A.Launch, A.Kernel, A.Entry->Name, A.File,
                    A.Var->Symbol) < std::tie(B.Upload, B.Launch, B.Kernel,
                                              B.Entry->Name, B.File,
                                              B.Var->Symbol);
  });
  return Found;
}

} // namespace cmem::races
