//===- Explain.cpp - Notes from a read back to its cause ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Explain.h"
#include "cmem/Support/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace cmem::lanes {

/// A longer chain loses its middle.
constexpr size_t MaxNotes = 64;

static void shorten(std::vector<Note> &Notes) {
  if (Notes.size() > MaxNotes)
    Notes.erase(Notes.begin() + MaxNotes - 1, Notes.end() - 1);
}

std::string functionAt(const DILocation &Where) {
  StringRef Name = Where.getScope()->getSubprogram()->getName();
  // The arguments of a library's templates can fill a screen.
  return (Name.starts_with("operator") ? Name : Name.split('<').first).str();
}

static std::string describe(Cause::Kind What, const std::string &Subject) {
  switch (What) {
  case Cause::ThreadX:
    return Subject + " depends on threadIdx.x";
  case Cause::ThreadY:
    return Subject + " depends on threadIdx.y";
  case Cause::ThreadZ:
    return Subject + " depends on threadIdx.z";
  case Cause::LaneId:
    return Subject + " depends on the lane number";
  case Cause::Load:
    return Subject + " is loaded from an address that differs between lanes";
  case Cause::Atomic:
    return Subject + " comes from an atomic operation, which gives each lane "
                     "its own result";
  case Cause::Branch:
    return "lanes can disagree on this condition, which selects " + Subject;
  case Cause::LoopExit:
    return "lanes can leave the loop here in different iterations, each with "
           "its own values";
  case Cause::PerLaneResult:
    return Subject + " comes from an operation that gives each lane its own "
                     "result";
  case Cause::Unseen:
    return Subject + " passes through code that cannot be followed";
  }
  llvm_unreachable("all kinds are covered");
}

std::vector<Note> explainCause(LinkedSlices &P, const Location &Read,
                               const Cause *Why) {
  std::vector<Note> Notes;
  Location Later = Read;
  StringRef Unnamed = "the index";
  for (; Why; Why = Why->Earlier) {
    Location Where = P.locate(Why->Where);
    // A variable that takes the later step's result is not this step's.
    const Assignment *Named = P.assignmentAround(Where);
    std::string Subject =
        Named && !Named->contains(Later) ? quote(Named->Name) : Unnamed.str();
    Note Step{Where.File.empty() ? Later : Where, describe(Why->What, Subject),
              Note::Causes};
    if (none_of(Notes, [&](const Note &Other) {
          return Other.Where == Step.Where && Other.Message == Step.Message;
        }))
      Notes.push_back(Step);
    Later = Step.Where;
    Unnamed = Why->What == Cause::Load ? "that address" : "the condition";
  }
  shorten(Notes);
  return Notes;
}

std::vector<Note> explainCalls(LinkedSlices &P,
                               ArrayRef<const DILocation *> Stack) {
  std::vector<Note> Notes;
  const DILocation *Callee = nullptr;
  for (const DILocation *Frame : Stack) {
    for (; (Frame = P.userFrame(Frame)); Frame = Frame->getInlinedAt()) {
      if (Callee)
        Notes.push_back({P.locate(Frame),
                         quote(functionAt(*Callee)) + " is called from " +
                             quote(functionAt(*Frame)),
                         Note::Calls});
      Callee = Frame;
    }
  }
  shorten(Notes);
  return Notes;
}

Note explainLaunch(const LaunchShape &Shape) {
  auto Show = [](unsigned Extent) { return Extent ? utostr(Extent) : "?"; };
  if (!Shape.BlockX)
    return {Shape.Where, "the block's width is not known at this launch"};
  std::string Block = Show(Shape.BlockX);
  if (Shape.BlockY != 1 || Shape.BlockZ != 1)
    Block += "x" + Show(Shape.BlockY);
  if (Shape.BlockZ != 1)
    Block += "x" + Show(Shape.BlockZ);
  return {Shape.Where, "launched here with blocks of " + Block + " threads"};
}

} // namespace cmem::lanes
