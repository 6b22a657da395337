//===- Print.cpp - Summaries and reads as text ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Model/Print.h"
#include "cmem/Support/Serialize.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace llvm;

namespace cmem {

raw_ostream &operator<<(raw_ostream &OS, const Location &Where) {
  if (Where.File.empty())
    return OS << "nowhere";
  return OS << sys::path::filename(Where.File) << ":" << Where.Line << ":"
            << Where.Column;
}

static void printWorkload(raw_ostream &OS, const Workload &Work) {
  OS << "    workload of " << Work.Symbol << "\n";
  for (auto [Index, Each] : enumerate(Work.Regions)) {
    OS << formatv(
        "      region {0} in {1} at {2}: share {3:F3}, {4:F1} instructions, ",
        Index, Each.Parent, to_string(Each.Where), Each.Share,
        Each.Instructions);
    if (Each.Rounds)
      OS << formatv("{0:F2}{1} iterations", Each.Rounds->Scale,
                    Each.Rounds->isNumber() ? "" : " times the launch's");
    else
      OS << "a guess of " << uint64_t(Each.Guess) << " iterations";
    OS << (Each.Callee.empty() ? "" : ", calls ") << Each.Callee << "\n";
  }
  for (const ReadSite &Site : Work.Sites)
    OS << formatv("      {0:F3} {1}loads of '{2}' in region {3}, at {4}\n",
                  Site.Loads, Site.IsUniform ? "uniform " : "", Site.Symbol,
                  Site.In, to_string(Site.Where));
}

static void printPass(raw_ostream &OS, const DevicePass &Pass) {
  OS << "  pass";
  for (const Target &For : Pass.Targets)
    OS << " " << For.name();
  OS << "\n";
  for (const Variable &V : Pass.Variables)
    OS << "    variable " << V.Name << " at " << V.Where << ": " << V.Bytes
       << " bytes, align " << V.Alignment << ", " << enumName(V.Link) << ", "
       << enumName(V.InBank) << "\n";
  for (const EntryPoint &Entry : Pass.Entries) {
    OS << (Entry.IsKernel ? "    kernel " : "    function ") << Entry.Name
       << " at " << Entry.Where << "\n";
    for (const DeviceUse &Use : Entry.Uses)
      OS << "      uses " << Use.Bytes << " bytes of " << Use.Symbol << "\n";
    for (const std::string &Callee : Entry.Calls)
      OS << "      calls " << Callee << "\n";
  }
  for (const Workload &Work : Pass.Workloads)
    printWorkload(OS, Work);
}

raw_ostream &operator<<(raw_ostream &OS, const UnitSummary &Unit) {
  OS << "unit " << sys::path::filename(Unit.File) << ": "
     << enumName(Unit.status()) << "\n";
  for (const DevicePass &Pass : Unit.Passes)
    printPass(OS, Pass);
  for (const auto &[Kernel, Shape, IsSupposed, IfImported] : Unit.Host.Launches)
    OS << "  launch of " << Kernel << " at " << Shape.Where << ": block "
       << Shape.BlockX << "x" << Shape.BlockY << "x" << Shape.BlockZ
       << (IsSupposed ? ", supposed\n" : "\n");
  for (const HostUse &Use : Unit.Host.Uses)
    OS << "  " << enumName(Use.What) << " of " << Use.Symbol << " at "
       << Use.Where << "\n";
  for (const Gap &Each : Unit.Gaps)
    OS << "  gap " << enumName(Each.What) << ": " << Each.Message << "\n";
  return OS;
}

static void printTerms(raw_ostream &OS, ArrayRef<Term> Terms) {
  interleaveComma(Terms, OS, [&](const Term &T) {
    if (T.What == Term::Literal || T.What == Term::Local)
      OS << (T.What == Term::Local ? "%" : "") << T.Number;
    else
      OS << (T.Name.empty() ? enumName(T.What) : T.Name);
    if (!T.Parts.empty()) {
      printTerms(OS << "(", T.Parts);
      OS << ")";
    }
  });
}

raw_ostream &operator<<(raw_ostream &OS, const Step &S) {
  printTerms(OS << enumName(S.What) << " ", S.Arguments);
  return S.Where.Line ? OS << " at " << S.Where : OS;
}

raw_ostream &operator<<(raw_ostream &OS, const HostFunction &F) {
  OS << "function " << F.Name << " at " << F.Where << "\n";
  for (auto [Index, Block] : enumerate(F.Blocks)) {
    OS << "  " << (Block.IsLoop ? "loop " : "block ") << Index << "\n";
    for (const Step &S : Block.Steps)
      OS << "    " << S << "\n";
    interleaveComma(Block.Next,
                    OS << (Block.Next.empty() ? "    end" : "    to "));
    if (Block.Next.size() == 2)
      printTerms(OS << " by ", Block.Condition);
    OS << "\n";
  }
  return OS;
}

raw_ostream &operator<<(raw_ostream &OS, const LaneRead &Read) {
  OS << Read.Symbol << " at " << Read.Where << ": " << enumName(Read.Result)
     << ", ways=" << Read.Ways << "\n";
  for (const Note &Each : Read.Notes)
    OS << "    " << Each.Where << ": " << Each.Message << "\n";
  return OS;
}

} // namespace cmem
