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
  std::string Name = quote(H.Var->Name), Kernel = "kernel " + quote(H.Kernel);
  // Parameters are in a constant bank too, and each launch has its own.
  constexpr uint64_t ParameterBytes = 4096;
  std::string Apart = H.Var->Bytes <= ParameterBytes
                          ? "pass the data as a kernel parameter"
                          : "give each stream a slot of its own in " + Name;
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
  case Hazard::CallersStreams:
    return {
        "if " + quote(H.Root->Name) +
            " is called with two streams, this upload of " + Name +
            " can overtake the other call's " + Kernel,
        "it is launched here, in the caller's stream, and may still run when "
        "the function returns",
        Apart + "; or wait for the stream before returning"};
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
    return A.What < B.What;
  });
  std::set<std::pair<Location, StringRef>> Told;
  for (const Hazard &H : Hazards) {
    bool NeedsAllUploads =
        H.What == Hazard::BeforeFirstUpload || H.What == Hazard::OtherDevice;
    const Copy &Own =
        *llvm::find_if(Link.named(H.Var->Symbol),
                       [&](const Copy &C) { return C.Var == H.Var; });
    if ((NeedsAllUploads && Link.unseen(Own, Question::Use)) ||
        !Told.insert({H.Upload, H.Var->Name}).second)
      continue;
    Wording Words = describe(H);
    Finding &F =
        Context.report(Severity::Warning, H.Upload,
                       Context.Code.isUnit(H.Unit) ? H.Unit : Own.In.Unit,
                       H.Var, Words.Message);
    F.Notes.push_back({H.Launch, Words.AtLaunch});
    F.Advice.push_back({H.Var->Where, Words.Cure});
  }
}

} // namespace cmem
