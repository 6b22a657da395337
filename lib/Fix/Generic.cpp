//===- Generic.cpp - A generic load at the costly reads -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Generic.h"
#include "cmem/Support/Wording.h"
#include <set>

namespace cmem {

static bool selects(const Mention &M, const Finding &F) {
  return !(F.Where < M.Begin) && !(M.End < F.Where);
}

using Mentions = std::vector<std::pair<const Variable *, const Mention *>>;

/// The subscript that \p F is at, or else each use that passes the table on.
static Mentions mentionsBehind(const Finding &F, ArrayRef<Copy> Declared) {
  Mentions Own, PassedOn;
  for (const Copy &C : Declared) {
    for (const Mention &M : C.Var->OnDevice.Mentions) {
      if (selects(M, F))
        Own.emplace_back(C.Var, &M);
      else if (M.IsPassedOn && llvm::is_contained(F.Units, C.In.Unit))
        PassedOn.emplace_back(C.Var, &M);
    }
  }
  return Own.empty() ? PassedOn : Own;
}

std::string indexedPart(ArrayRef<const Finding *> Reads,
                        ArrayRef<Copy> Declared) {
  std::set<std::string> Members;
  for (const Finding *F : Reads)
    for (const auto &Use : mentionsBehind(*F, Declared))
      Members.insert(Use.second->Member);
  return Reads.front()->Subject + (Members.size() == 1 ? *Members.begin() : "");
}

static std::string accessorOf(StringRef Name, bool IsOnHostToo, bool HasCrLf) {
  std::vector<std::string> Lines = {
      "",
      "// A generic load serves lanes that read different addresses at once.",
      ("static " + Twine(IsOnHostToo ? "__host__ " : "") +
       "__device__ inline auto " + Name + AccessorSuffix + "() -> decltype((" +
       Name + ")) {")
          .str(),
      ("  auto *" + Name + "_address = &" + Name + ";").str(),
      "#ifdef __CUDA_ARCH__",
      ("  asm(\"\" : \"+l\"(" + Name + "_address));").str(),
      "#endif",
      ("  return *" + Name + "_address;").str(),
      "}"};
  return llvm::join(Lines, HasCrLf ? "\r\n" : "\n");
}

Fix loadGenerically(ArrayRef<const Finding *> Reads, ArrayRef<Copy> Declared,
                    const Codebase &Code) {
  const Variable &Table = *Reads.front()->Var;
  Fix Result{Fix::GenericLoad,
             "read " + quote(Table.Name) + " by a generic load"};
  auto Refuse = [&](const Twine &Why) {
    Result.Refusal = Why.str();
    return Result;
  };
  for (const Copy &C : Declared)
    if (C.Var->Hazards.NeedsConstantSpace)
      return Refuse(
          "assembly or an address-space test needs it in constant memory");

  std::set<Location> Names;
  std::map<Location, bool> Ends;
  bool IsOnHostToo = false;
  for (const Finding *F : Reads) {
    Mentions Behind = mentionsBehind(*F, Declared);
    if (Behind.empty())
      return Refuse("the pointer that is read at " + displayLine(F->Where) +
                    " was not followed back to its name");
    for (auto [V, M] : Behind) {
      auto First = llvm::find_if(
          V->Declarations, [](const Declaration &D) { return D.End.Line; });
      if (First == V->Declarations.end())
        return Refuse("a function " +
                      quote(V->Identifier + AccessorSuffix.str()) +
                      " cannot be added after its declaration");
      if (!M->Name.Line)
        return Refuse("a call cannot replace its name at " +
                      displayLine(M->Begin));
      Names.insert(M->Name);
      Ends[First->End] = First->HasCrLf;
      IsOnHostToo |= M->IsOnHostToo;
    }
  }
  // Every unit that has an edited read must get the function, and get it once.
  for (const UnitSummary &U : Code.Units) {
    auto IsIn = [&](const Location &Where) { return U.includes(Where.File); };
    size_t Count = llvm::count_if(llvm::make_first_range(Ends), IsIn);
    if (Count > 1 || (!Count && llvm::any_of(Names, IsIn)))
      return Refuse("its units do not share one first declaration of it");
  }

  for (const auto &[Where, HasCrLf] : Ends)
    Result.Edits.push_back(
        {Where, 0, accessorOf(Table.Identifier, IsOnHostToo, HasCrLf)});
  for (const Location &Where : Names)
    Result.Edits.push_back({Where, unsigned(Table.Identifier.size()),
                            Table.Identifier + AccessorSuffix.str() + "()"});
  return Result;
}

} // namespace cmem
