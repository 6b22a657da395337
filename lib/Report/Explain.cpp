//===- Explain.cpp - All about one variable -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Diff.h"
#include "Formats.h"
#include "Recipes.h"
#include <set>

namespace cmem {

static void printReadsOf(ArrayRef<Copy> Copies, const Report &R,
                         raw_ostream &Out) {
  // The worst of each place.
  std::map<Location, const Read *> Reads;
  for (const Read &Each : R.Code.Reads) {
    const Variable *V = R.Code.variableOf(Each);
    if (!V || !Each.place().Line || llvm::none_of(Copies, [&](const Copy &C) {
          return C.Var == R.Link.definitionOf({Each.VariableIn, V}).Var;
        }))
      continue;
    const Read *&Worst = Reads.try_emplace(Each.place(), &Each).first->second;
    if (std::pair(Each.Result, Each.Ways) >
        std::pair(Worst->Result, Worst->Ways))
      Worst = &Each;
  }
  std::map<Location, std::string> Quiet;
  for (const Copy &C : Copies)
    for (const Location &Where : C.Var->OnDevice.FixedReads)
      Quiet[Where] = "it is read at a fixed offset, which is broadcast";
  for (const auto &[Where, Each] : Reads) {
    std::string Kernel = "in " + quote(R.Code.kernelName(*Each)) + ", ";
    if (Each->Result == Verdict::Uniform) {
      if (Each->Source != AddressSource::Literals || Each->IsGeneric)
        Quiet[Where] =
            Kernel +
            (Each->IsGeneric
                 ? "this is a generic load, which has no replays"
                 : "the lanes agree on the address, which is broadcast");
      continue;
    }
    R.Text.print(Out, Where, Severity::Remark,
                 Kernel +
                     (Each->Result == Verdict::Unknown
                          ? "the addresses that a warp reads were not decided"
                          : "a warp " +
                                std::string(Each->Result == Verdict::Divergent
                                                ? "reads "
                                                : "may read ") +
                                (Each->IsExact ? "" : "up to ") +
                                grouped(Each->Ways) + " addresses"),
                 /*ShowsLine=*/true);
    for (const Note &N : Each->Notes)
      R.Text.print(Out, N.Where, std::nullopt, N.Message, /*ShowsLine=*/true);
    if (Each->Cost)
      R.Text.print(Out, Where, std::nullopt,
                   (Each->Cost->TimeShare
                        ? "by the profile"
                        : "it is read " + Each->Cost->Frequency) +
                       ", at a cost of " + rounded(Each->Cost->share()),
                   /*ShowsLine=*/false);
  }
  for (const auto &[Where, Message] : Quiet)
    R.Text.print(Out, Where, std::nullopt, Message, /*ShowsLine=*/false);
  if (Reads.empty() && Quiet.empty())
    Out << "No read of it was found.\n";
}

static void printVariable(ArrayRef<Copy> Copies, const Report &R,
                          raw_ostream &Out) {
  const Variable &V = *Copies.front().Var;
  Out << quote(V.Name) << ", " << counted(V.Bytes, "byte") << " at "
      << displayLine(V.Where) << "\n\n";
  printReadsOf(Copies, R, Out);
  for (const Finding &F : R.Findings) {
    if (F.Advice.empty() || !F.Var || F.Var->Where != V.Where ||
        F.Var->Identifier != V.Identifier)
      continue;
    Out << "\nRecommended for " << F.Check << ":\n";
    for (const Note &N : F.Advice)
      Out << "  " << N.Message << "\n";
    for (const std::string &Line : changedLines(F.Rewrite.Edits, R))
      Out << "    " << Line << "\n";
  }
  for (const Recipe &Each : recipesFor(V)) {
    if (Each.Code.empty())
      Out << "\n"
          << Each.Title << " does not suit it: " << Each.Obstacle << ".\n";
    else
      Out << "\n" << Each.Title << ":\n\n```cuda\n" << Each.Code << "```\n";
  }
}

Expected<std::string> explainVariable(const Report &R, StringRef Name,
                                      bool UsesColor) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Out.enable_colors(UsesColor);
  std::set<std::pair<unsigned, std::string>> Others;
  for (ArrayRef<Copy> Copies : llvm::make_second_range(R.Link.byDefinition())) {
    const Copy &First = Copies.front();
    if (First.Var->From == Origin::Toolkit ||
        R.Link.definitionOf(First).Var->Where != First.Var->Where)
      continue;
    if (llvm::none_of(Copies, [&](const Copy &C) {
          return C.Var->Name == Name || C.Var->Identifier == Name;
        })) {
      Others.insert({Name.edit_distance_insensitive(First.Var->Identifier),
                     quote(First.Var->Name)});
      continue;
    }
    Out << (Text.empty() ? "" : "\n");
    printVariable(Copies, R, Out);
  }
  if (Text.empty())
    return makeError(
        "no constant that was analysed is called " + quote(Name) +
        (Others.empty()
             ? ""
             : "; the nearest names are " +
                   listed(llvm::to_vector(llvm::make_second_range(Others)))));
  return Text;
}

} // namespace cmem
