//===- Print.cpp - Slices and lane values as text -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Lanes/Print.h"
#include "Explain.h"
#include "Interpreter.h"
#include "Lanes/Domain/Arithmetic.h"
#include "llvm/IR/AssemblyAnnotationWriter.h"
#include "llvm/Support/FormattedStream.h"

using namespace llvm;

namespace cmem {
using namespace lanes;

namespace {

class Annotator : public AssemblyAnnotationWriter {
public:
  explicit Annotator(LinkedSlices &P) : P(P) {}

  void printInfoComment(const Value &V, formatted_raw_ostream &OS) override;

  DenseMap<const Value *, std::pair<ValueRef, Active>> Held;

private:
  LinkedSlices &P;
};

} // namespace

void Annotator::printInfoComment(const Value &V, formatted_raw_ostream &OS) {
  auto [Value, Lanes] = Held.lookup(&V);
  if (!Value)
    return;
  OS << "  ; ";
  // A made-up address says nothing, but the offset from it does.
  if (Value->Objects.size() == 1 && Value->Width == 64)
    if (ObjectId Id = Value->Objects.front(); Id != Objects::Elsewhere) {
      OS << "&" << P.objects()[Id].Definition->getName() << " + ";
      Value = binary(Instruction::Sub, Value,
                     constantValue(64, Objects::baseOf(Id)), Lanes);
    }
  OS << *Value;
  if (Lanes.Mask != AllLanes)
    OS << " lanes=" << format_hex(Lanes.Mask, 10);
}

Error printSlice(ArrayRef<ProgramPart> Parts, raw_ostream &OS) {
  LLVMContext Context;
  Expected<std::unique_ptr<LinkedSlices>> Linked =
      LinkedSlices::link(Parts, Context);
  if (!Linked)
    return Linked.takeError();
  OS << (*Linked)->module();
  return Error::success();
}

static void printRun(LinkedSlices &P, const Function &Root,
                     const LaunchShape &Shape, raw_ostream &OS) {
  Annotator Notes(P);
  auto Trace = [&](const Instruction &I, const ValueRef &Value, Active Lanes) {
    if (!I.getType()->isVoidTy())
      Notes.Held[&I] = {Value, Lanes};
  };
  Observations Seen;
  Warp Any = anyWarpOf(Shape, maxThreadsOf(Root));
  Interpreter(P, Any, {false, /*UnseenDiffers=*/true, Trace}, Seen)
      .run(Root, Shape.Arguments);
  OS << "; " << Root.getName() << ": " << explainLaunch(Shape).Message << "\n";
  for (const Function *F : P.reachableFrom(Root))
    if (!F->isDeclaration())
      F->print(OS, &Notes);
}

Error printLaneValues(ArrayRef<ProgramPart> Parts, raw_ostream &OS) {
  LLVMContext Context;
  Expected<std::unique_ptr<LinkedSlices>> Linked =
      LinkedSlices::link(Parts, Context);
  if (!Linked)
    return Linked.takeError();
  for (const Function &F : (*Linked)->module()) {
    if (F.isDeclaration() || !F.hasFnAttribute(marks::Root))
      continue;
    std::vector<LaunchShape> Shapes;
    for (const Launch &Each : Parts[LinkedSlices::partOf(F)].Launches)
      if (Each.Kernel == F.getFnAttribute(marks::Root).getValueAsString())
        Shapes.push_back(Each.Shape);
    if (Shapes.empty())
      Shapes.emplace_back();
    for (const LaunchShape &Shape : Shapes)
      printRun(**Linked, F, Shape, OS);
  }
  return Error::success();
}

} // namespace cmem
