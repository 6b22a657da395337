//===- Divergent.cpp - cmem-divergent-read and -parameter -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Context.h"
#include "Impact.h"
#include <set>

namespace cmem {

static bool isCertain(const Read &R) {
  return R.Result == Verdict::Divergent && !R.IsStaging;
}

/// The outermost, since a container of the framework's has members too.
static const MemberRead *memberOf(const Read &R, const Codebase &Code) {
  const MemberRead *Found = nullptr;
  const Note Itself{R.Where, ""};
  for (const Note &Step : llvm::concat<const Note>(ArrayRef(Itself), R.Notes))
    for (const MemberRead &Each : Code.pass(R.KernelIn).Members)
      if (Each.Symbol == R.Symbol && Each.Use.contains(Step.Where) &&
          (!Found || Step.Where.File != Found->Use.Begin.File))
        Found = &Each;
  return Found;
}

/// "member 'taps'", if the place reads just one.
static StringRef partOfParameter(const Read &R, const Codebase &Code) {
  std::set<StringRef> Parts;
  for (const Signature &Kernel : Code.pass(R.KernelIn).Signatures)
    if (R.IsParameter && Kernel.Symbol == R.Kernel)
      for (const KernelParameter &Own : Kernel.Parameters)
        for (const Note &Each : Own.Reads)
          if (Each.Where == R.Where)
            Parts.insert(Each.Message);
  return Parts.size() == 1 ? *Parts.begin() : "";
}

static std::string describe(const Read &R, const Variable *V, StringRef Name,
                            const MemberRead *Member, StringRef Part) {
  std::string What =
      R.IsParameter ? (Part + (Part.empty() ? "" : " of ") +
                       "kernel parameter " + quote(Name))
                          .str()
      : Member      ? "the functor's member " + quote(Member->Use.Name)
      : !V          ? "constant memory"
      : V->Form.IsArgument
          ? "constant argument " + quote(Name)
          : (V->Form.Dimensions ? "constant array " : "constant variable ") +
                quote(Name);
  bool IsSupposed = R.Result == Verdict::LaunchDependent;
  std::string Message =
      std::string(IsSupposed ? "unless blockDim.x is a multiple of 32, " : "") +
      "a warp reads " + (R.IsExact ? "" : "up to ") + std::to_string(R.Ways) +
      " addresses of " + What + " here, so the read is serialised";
  if (R.DependsOnData)
    Message += "; how many depends on the data";
  if (R.IsStaging)
    Message += ", to fill shared memory";
  return Message;
}

static std::string inOpenCLTerms(std::string Text) {
  constexpr std::pair<StringRef, StringRef> Terms[] = {
      {"threadIdx.x", "get_local_id(0)"},
      {"threadIdx.y", "get_local_id(1)"},
      {"threadIdx.z", "get_local_id(2)"},
      {"blockDim.x", "get_local_size(0)"},
      {"launched here with blocks", "it requires work-groups"}};
  for (auto [Cuda, Own] : Terms)
    if (size_t At = Text.find(Cuda); At != std::string::npos)
      Text.replace(At, Cuda.size(), Own);
  return Text;
}

static void reportUndecided(CheckContext &Context, const Read &R,
                            const Variable *V) {
  const Location &Where = R.Where.File.empty() ? V->Where : R.Where;
  std::string Name = Context.Code.variableName(R);
  Finding &F =
      Context.report(Severity::Remark, Where, R.KernelIn.Unit, V,
                     "the addresses that a warp reads of " +
                         (Name.empty() ? "constant memory" : quote(Name)) +
                         " at " + displayLine(Where));
  F.Undecided = Gap::UndecidedRead;
  F.Subject = Name;
  F.Function = R.Function;
  F.Read.emplace();
}

/// Records the loads of a finding that is at their subscript.
static void addLoads(Finding &F, ArrayRef<const Read *> Reads) {
  std::set<std::pair<Location, std::string>> Loads;
  for (const Read *R : Reads)
    if (R->Subscript.Line && R->Where.Line)
      Loads.insert({R->Where, R->Function});
  if (Loads.empty())
    return;
  F.Read->Loads.assign(Loads.begin(), Loads.end());
  F.Notes.push_back(
      {Loads.begin()->first,
       "the element is loaded here" +
           (Loads.size() > 1
                ? ", and at " + counted(Loads.size() - 1, "more place")
                : "")});
}

static void checkReads(CheckContext &Context, bool Parameters) {
  const Codebase &Code = Context.Code;
  struct Site {
    const Variable *Var = nullptr;
    std::vector<const Read *> Reads;
  };
  // Kernels, instantiations and units share one finding for a place.
  std::map<std::tuple<Location, Location, std::string>, Site> Sites;
  for (const Read &R : Code.Reads) {
    const CheckOptions &Options = Context.Options[R.KernelIn.Unit];
    if (R.IsParameter != Parameters || R.Result == Verdict::Uniform ||
        (R.Result != Verdict::Unknown &&
         R.Ways < (Parameters ? Options.ParameterWays : Options.ReadWays)))
      continue;
    const Variable *V = Code.variableOf(R);
    V = V ? Context.Link.definitionOf({R.VariableIn, V}).Var : nullptr;
    // The user can change neither the toolkit's table nor how it is read, and
    // of a library's only a read that their own code leads to.
    if (V ? V->From == Origin::Toolkit ||
                (!V->isUsers() && R.Where.File.empty())
          : R.Where.File.empty())
      continue;
    if (R.Result == Verdict::Unknown) {
      reportUndecided(Context, R, V);
      continue;
    }
    Site &S = Sites[{R.place().File.empty() ? V->Where : R.place(),
                     V ? V->Where : Location(), V ? V->Identifier : R.Symbol}];
    S.Var = S.Var ? S.Var : V;
    S.Reads.push_back(&R);
  }

  size_t First = Context.Findings.size();
  std::vector<std::vector<const Read *>> ReadsOf;
  for (auto &[Key, S] : Sites) {
    Read Worst = **llvm::max_element(S.Reads, [](const Read *A, const Read *B) {
      return std::pair(isCertain(*A), A->Ways) <
             std::pair(isCertain(*B), B->Ways);
    });
    // The code that was lost may launch narrower blocks.
    Worst.IsExact &= !Code.Units[Worst.KernelIn.Unit].fault();
    llvm::SetVector<unsigned> Units;
    llvm::SetVector<std::string, std::vector<std::string>,
                    std::set<std::string>>
        Kernels;
    Kernels.insert(quote(Code.kernelName(Worst)));
    for (const Read *R : S.Reads) {
      Units.insert(R->KernelIn.Unit);
      Kernels.insert(quote(Code.kernelName(*R)));
    }
    std::string Name = Code.variableName(Worst);
    const MemberRead *Member = memberOf(Worst, Code);
    Finding &F = Context.report(
        isCertain(Worst) ? Severity::Warning : Severity::Remark,
        std::get<0>(Key), Units.getArrayRef(), S.Var,
        describe(Worst, S.Var, Name, Member, partOfParameter(Worst, Code)));
    F.Subject = Name;
    F.Function =
        Worst.Subscript.Line ? Worst.SubscriptFunction : Worst.Function;
    F.Read = {Worst.Ways,       Worst.IsExact,         Worst.DependsOnData,
              Worst.IsStaging,  Worst.BlockShapeCures, Worst.Lanes,
              isCertain(Worst), Worst.IsAmbiguous};
    F.Read->Member = Member;
    F.Notes = Worst.Notes;
    addLoads(F, S.Reads);
    if (Code.Units[Worst.KernelIn.Unit].Mode.Input == InputKind::OpenCL) {
      F.Message = inOpenCLTerms(F.Message);
      for (Note &Each : F.Notes)
        Each.Message = inOpenCLTerms(Each.Message);
    }
    llvm::copy_if(
        S.Reads, std::back_inserter(ReadsOf.emplace_back()),
        [&](const Read *R) { return isCertain(*R) == isCertain(Worst); });
    for (const Read *R : ReadsOf.back())
      F.Kernels.push_back({Code.kernelName(*R), R->Ways});
    if (Kernels.size() > 1)
      F.Notes.push_back(
          {F.Where, "the lanes also differ here in " +
                        listed(Kernels.getArrayRef().drop_front())});
  }
  auto Found = llvm::MutableArrayRef(Context.Findings).drop_front(First);
  rateImpact(Code, Found, ReadsOf);
  for (Finding &F : Found)
    if (const CheckOptions &Options = Context.Options[F.Units.front()];
        F.Read->Table.Level <
        Impact(Parameters ? Options.ParameterImpact : Options.ReadImpact))
      F.Level = Severity::Remark;
}

void checkDivergentRead(CheckContext &Context) {
  checkReads(Context, /*Parameters=*/false);
}

void checkDivergentParameter(CheckContext &Context) {
  checkReads(Context, /*Parameters=*/true);
}

} // namespace cmem
