//===- UploadOrder.cpp - cmem-upload-order --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Context.h"
#include "cmem/Races/Hazards.h"
#include <set>

namespace cmem {

namespace {
struct Wording {
  std::string Message, AtLaunch, Cure;
};
} // namespace

static Wording describe(const Hazard &H) {
  std::string Name = quote(H.Var->Name), Kernel = "kernel " + quote(H.Kernel),
              Entry = quote(H.Entry->Name);
  // Parameters are in a constant bank too, and each launch has its own.
  constexpr uint64_t ParameterBytes = 4096;
  std::string Apart =
      H.Var->Bytes <= ParameterBytes && !H.Var->OnDevice.MayBeWritten
          ? (H.Var->Bytes == 1
                 ? "pass this byte"
                 : "pass these " + counted(H.Var->Bytes, "byte")) +
                " as a kernel parameter"
          : "give each caller a buffer of its own, and pass that to the kernel";
  switch (H.What) {
  case Hazard::BeforeFirstUpload:
    return {Kernel + " runs before this first upload of " + Name +
                ", and reads zeros",
            "it is launched here, and nothing has filled " + Name + " yet",
            "upload " + Name + " before the launch, or give it an initialiser"};
  case Hazard::UploadOvertakesKernel:
    return {
        "this upload of " + Name + " can overtake " + Kernel +
            ", which then reads the new value",
        "it was launched here, in another stream, and nothing waits for it "
        "before the upload",
        Apart +
            "; or upload with cudaMemcpyToSymbolAsync in the kernel's "
            "stream, or make the upload wait for an event after the kernel"};
  case Hazard::KernelOvertakesUpload:
    return {
        Kernel + " can overtake this upload of " + Name +
            ", and read the old value",
        "it is launched here, in another stream, which does not wait for the "
        "upload",
        "upload in the kernel's stream, or record an event after the upload "
        "and give it to cudaStreamWaitEvent before the launch"};
  case Hazard::SharedByCalls:
  case Hazard::SharedOnDevice:
    return {"two calls of " + Entry + " share " + Name +
                ", so this upload can overtake the other call's " + Kernel,
            "it is launched here, " +
                std::string(H.What == Hazard::SharedByCalls
                                ? "in a stream that can differ between calls"
                                : "on a device that threads may share") +
                ", and may still run when the call returns",
            Apart + "; or hold one lock from the upload until the kernel ends"};
  case Hazard::SharedBySetter:
    return {"all callers share " + Name + ", so a call of " + Entry +
                " replaces it under another caller's " + Kernel,
            "it is launched here, in a stream that can differ between calls, "
            "and may still run when the call returns",
            Apart};
  case Hazard::SharedByObjects:
  case Hazard::OtherObject:
    return {"two objects share " + Name +
                ", so this upload by one replaces the other's data",
            Kernel + ", launched here, reads what the last object uploaded",
            Apart + "; or upload before each launch"};
  case Hazard::SharedResult:
    return {
        "two calls of " + Entry + " share " + Name +
            ", so one can download the other's result here",
        Kernel +
            ", launched here, uses it, and no lock keeps other threads out",
        "give each object a buffer of its own, and pass that to the kernels"};
  case Hazard::SharedByThreads:
    return {
        "another thread can replace this upload of " + Name + " before " +
            Kernel + " reads it",
        "it is launched here, and no lock is held from the upload until then",
        Apart + "; or hold one lock from the upload to the launch, and with "
                "several streams until the kernel ends"};
  case Hazard::LockEndsEarly:
    return {
        "another thread can replace this upload of " + Name + " while " +
            Kernel + " runs",
        "it is launched here, in the thread's own stream, and the lock ends "
        "before the kernel does",
        Apart + "; or wait for the stream before releasing the lock"};
  case Hazard::SourceRewritten:
    return {
        "the pinned source of this upload of " + Name +
            " is rewritten before the copy has run",
        Kernel + ", launched here, may then read a later value",
        "wait for the stream or an event before reusing the buffer, or give "
        "each upload its own"};
  case Hazard::CapturedSourceRewritten:
    return {"the source of this captured upload of " + Name +
                " is rewritten before the graph runs",
            Kernel + ", captured here, then reads the last value",
            "give each captured upload a buffer of its own"};
  case Hazard::SourceDead:
    return {"the source of this captured upload of " + Name +
                " is gone when the graph runs",
            Kernel + ", captured here, reads whatever has taken its place",
            "a graph keeps the address and not the data: upload from memory "
            "that outlives it"};
  case Hazard::FailsInCapture:
  case Hazard::MissingFromGraph:
    return {"this synchronous upload of " + Name +
                (H.What == Hazard::FailsInCapture
                     ? " fails during the capture, and the capture with it"
                     : " runs at once, and is missing from the captured graph"),
            Kernel + ", captured here, reads it",
            "use cudaMemcpyToSymbolAsync in the captured stream, or upload "
            "before the capture begins"};
  case Hazard::OtherDevice:
    return {"this upload fills one device's copy of " + Name + ", and " +
                Kernel + " reads zeros on another",
            "it is launched here, on a device that got no upload",
            "upload " + Name + " after each cudaSetDevice"};
  }
  llvm_unreachable("all kinds are covered");
}

void checkUploadOrder(CheckContext &Context) {
  const Linked &Link = Context.Link;
  std::vector<Hazard> Hazards = findHazards(Link);
  llvm::stable_sort(Hazards, [](const Hazard &A, const Hazard &B) {
    return std::tie(A.IsUndecided, A.What) < std::tie(B.IsUndecided, B.What);
  });
  std::set<std::tuple<Location, StringRef, Location>> Told;
  for (const Hazard &H : Hazards) {
    bool NeedsAllUploads =
        H.What == Hazard::BeforeFirstUpload || H.What == Hazard::OtherDevice;
    const Copy &Own =
        *llvm::find_if(Link.named(H.Var->Symbol),
                       [&](const Copy &C) { return C.Var == H.Var; });
    // What is shared, or not decided, is said once for a symbol.
    std::tuple Symbol(H.Var->Where, StringRef(H.Var->Name), Location());
    bool IsOfSymbol =
        H.IsUndecided ||
        llvm::is_contained({Hazard::SharedByCalls, Hazard::SharedOnDevice,
                            Hazard::SharedBySetter, Hazard::SharedByObjects,
                            Hazard::SharedResult},
                           H.What);
    if ((NeedsAllUploads && Link.unseen(Own, Question::Use)) ||
        (IsOfSymbol && Told.count(Symbol)) ||
        !Told.insert({H.Var->Where, H.Var->Name, H.Upload}).second)
      continue;
    Told.insert(Symbol);
    Wording Words = describe(H);
    Finding &F =
        Context.report(Severity::Warning, H.Upload,
                       Context.Code.isUnit(H.File) ? H.File : Own.In.Unit,
                       H.Var, Words.Message);
    if (H.IsUndecided) {
      F.Undecided = Gap::UndecidedOrder;
      F.Message = std::string("whether the ") +
                  (H.What == Hazard::SharedResult ? "download" : "upload") +
                  " of " + quote(H.Var->Name) + " at " + displayLine(H.Upload) +
                  " can overlap kernel " + quote(H.Kernel) + ", launched at " +
                  displayLine(H.Launch);
    }
    F.Notes.push_back({H.Launch, Words.AtLaunch});
    F.Advice.push_back({H.Var->Where, Words.Cure});
  }
}

} // namespace cmem
