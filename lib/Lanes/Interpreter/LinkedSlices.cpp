//===- LinkedSlices.cpp - Linked slices, ready to run ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LinkedSlices.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/Base64.h"

using namespace llvm;

namespace cmem {

std::string encodeBitcode(const Module &M) {
  std::string Bytes;
  raw_string_ostream Stream(Bytes);
  WriteBitcodeToFile(M, Stream);
  return encodeBase64(Bytes);
}

std::string fileSpelling(const DILocation &Where) {
  return (Where.getDirectory() + "/" + Where.getFilename()).str();
}

namespace lanes {

constexpr StringRef PartMark = "cmem-part";

static Expected<std::unique_ptr<Module>> load(const Slice &Code, unsigned Part,
                                              LLVMContext &Context) {
  std::vector<char> Bytes;
  if (Error Failure = decodeBase64(Code.Bitcode, Bytes))
    return Failure;
  auto M = parseBitcodeFile({{Bytes.data(), Bytes.size()}, "slice"}, Context);
  if (!M)
    return M.takeError();
  std::string Complaint;
  if (raw_string_ostream Stream(Complaint); verifyModule(**M, &Stream))
    return makeError("its bitcode is not valid: " +
                     StringRef(Complaint).split('\n').first);
  for (GlobalVariable &Variable : (*M)->globals())
    Variable.addAttribute(PartMark, utostr(Part));
  for (Function &F : **M)
    if (!F.isIntrinsic())
      F.addFnAttr(PartMark, utostr(Part));
  for (GlobalObject &Global : (*M)->global_objects()) {
    // A symbol that is defined twice is for a check to report. And the
    // linker would drop a root that nothing refers to.
    Global.setComdat(nullptr);
    if (!Global.isDeclaration() && !Global.hasLocalLinkage())
      Global.setLinkage(GlobalValue::WeakAnyLinkage);
  }
  if (NamedMDNode *Flags = (*M)->getModuleFlagsMetadata())
    Flags->eraseFromParent();
  return M;
}

Expected<std::unique_ptr<LinkedSlices>>
LinkedSlices::link(ArrayRef<ProgramPart> Parts, LLVMContext &Context) {
  std::unique_ptr<Module> Linked;
  for (auto [Index, Part] : enumerate(Parts)) {
    auto M = load(Part.Code, Index, Context);
    if (!M)
      return M.takeError();
    if (!Linked) {
      Linked = std::move(*M);
      continue;
    }
    for (Function &F : **M) {
      if (F.hasLocalLinkage() && F.hasFnAttribute(marks::Root)) {
        F.setName(F.getName() + ".part" + Twine(Index));
        F.setLinkage(GlobalValue::WeakAnyLinkage);
      }
    }
    if (Linker::linkModules(*Linked, std::move(*M)))
      return makeError("the units' device code cannot be linked");
  }
  return std::make_unique<LinkedSlices>(std::move(Linked), Parts);
}

LinkedSlices::LinkedSlices(std::unique_ptr<Module> Linked,
                           ArrayRef<ProgramPart> Parts)
    : Code(std::move(Linked)), Parts(Parts), Table(Code->getDataLayout()) {
  for (const ProgramPart &Part : Parts)
    for (const SliceFile &File : Part.Code.Files)
      UserFiles[File.Spelling] = File.Path;
  for (const Function &F : *Code)
    if (F.hasAddressTaken())
      AddressTaken.push_back(&F);
}

ControlFlow &LinkedSlices::flowOf(const Function &F) {
  std::unique_ptr<ControlFlow> &Flow = Flows[&F];
  if (!Flow)
    Flow = std::make_unique<ControlFlow>(F);
  return *Flow;
}

unsigned LinkedSlices::partOf(const GlobalObject &Marked) {
  const auto *F = dyn_cast<Function>(&Marked);
  Attribute Mark = F ? F->getFnAttribute(PartMark)
                     : cast<GlobalVariable>(Marked).getAttribute(PartMark);
  unsigned Part = 0;
  to_integer(Mark.getValueAsString(), Part);
  return Part;
}

SmallVector<const Function *>
LinkedSlices::possibleCallees(const CallBase &Call) const {
  if (const auto *Direct = dyn_cast<Function>(Call.getCalledOperand()))
    return {Direct};
  if (Call.isInlineAsm())
    return {};
  return filter_to_vector<6>(AddressTaken, [&](const Function *F) {
    return F->getFunctionType() == Call.getFunctionType();
  });
}

std::vector<const Function *>
LinkedSlices::reachableFrom(const Function &Root) const {
  SetVector<const Function *, std::vector<const Function *>> Found;
  Found.insert(&Root);
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for (const Instruction &I : instructions(Found[Next]))
      if (const auto *Call = dyn_cast<CallBase>(&I))
        Found.insert_range(possibleCallees(*Call));
  return Found.takeVector();
}

const std::string *LinkedSlices::pathOf(const DILocation &Where) {
  auto [Entry, IsNew] = Paths.try_emplace(Where.getFile());
  if (IsNew)
    if (auto Found = UserFiles.find(fileSpelling(Where));
        Found != UserFiles.end())
      Entry->second = &Found->second;
  return Entry->second;
}

const DILocation *LinkedSlices::userFrame(const DILocation *Where) {
  while (Where && !(Where->getLine() && pathOf(*Where)))
    Where = Where->getInlinedAt();
  return Where;
}

Location LinkedSlices::locate(const DILocation *UserFrame) {
  if (!UserFrame)
    return {};
  return {*pathOf(*UserFrame), UserFrame->getLine(),
          std::max(UserFrame->getColumn(), 1U)};
}

const Assignment *LinkedSlices::assignmentAround(const Location &Where) const {
  const Assignment *Innermost = nullptr;
  for (const ProgramPart &Part : Parts)
    for (const Assignment &Each : Part.Code.Assignments)
      if (Each.End.Line >= Where.Line && Each.Begin.Line <= Where.Line &&
          Each.contains(Where) && (!Innermost || Innermost->Begin < Each.Begin))
        Innermost = &Each;
  return Innermost;
}

} // namespace lanes
} // namespace cmem
