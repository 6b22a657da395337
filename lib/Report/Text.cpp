//===- Text.cpp - The report for a terminal -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Diff.h"
#include "Formats.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Unicode.h"
#include "llvm/Support/WithColor.h"

namespace cmem {

/// Without --verbose, a list stops here.
constexpr size_t ShortList = 5;

namespace {

/// A label, figures that are aligned on the right, and free text after them.
class Table {
public:
  void add(const std::string &Label, const std::string &First = "",
           const std::string &Second = "", const std::string &Tail = "") {
    Rows.push_back({Label, First, Second, Tail});
  }
  void print(raw_ostream &Out) const;

private:
  std::vector<std::array<std::string, 4>> Rows;
};

} // namespace

static size_t widthOf(StringRef Text) {
  int Width = llvm::sys::unicode::columnWidthUTF8(Text);
  return Width < 0 ? Text.size() : Width;
}

static std::string padded(const std::string &Text, size_t Width) {
  return Text + std::string(Width - std::min(Width, widthOf(Text)), ' ');
}

void Table::print(raw_ostream &Out) const {
  size_t Widths[] = {34, 0, 0};
  for (const auto &Row : Rows)
    for (auto [Width, Cell] : llvm::zip(Widths, Row))
      Width = std::max(Width, widthOf(Cell));
  Out << "\n";
  for (const auto &[Label, First, Second, Tail] : Rows) {
    std::string Line;
    llvm::raw_string_ostream(Line)
        << padded(Label, Widths[0]) << llvm::right_justify(First, Widths[1] + 3)
        << llvm::right_justify(Second, Widths[2] + 3) << "  " << Tail;
    Out << StringRef(Line).rtrim() << "\n";
  }
}

template <class T>
static ArrayRef<T> shortened(const std::vector<T> &Items, const Report &R) {
  return ArrayRef(Items).take_front(
      R.Verbosity == Detail::Verbose ? Items.size() : ShortList);
}

static std::string gauge(uint64_t Bytes, uint64_t Limit) {
  constexpr unsigned Cells = 20;
  double Share = double(Bytes) / double(Limit);
  std::string Bar;
  for (unsigned Cell = 0; Cell < Cells; ++Cell)
    Bar += Cell + 0.5 <= Share * Cells ? "█" : "░";
  return Bar + "  " + grouped(uint64_t(Share * 100)) + "%";
}

static void addBank(Table &T, const std::string &Title, const Bank &B,
                    const Report &R) {
  T.add("  " + Title, grouped(B.bytes()), freeBytes(B, R),
        gauge(B.bytes(), R.limitOf(B)));
  std::vector<Occupant> All = occupantsOf(B.last());
  ArrayRef<Occupant> Shown = shortened(All, R);
  auto NameOf = [](const Occupant &O) {
    return O.Var->Name + (O.Copies > 1 ? " x" + grouped(O.Copies) : "");
  };
  auto PlaceOf = [](const Occupant &O) {
    return !O.Var->isUsers()
               ? llvm::sys::path::filename(O.Var->Where.File).str()
               : displayLine(O.Var->Where);
  };
  size_t Width = 0;
  for (const Occupant &O : Shown)
    Width = std::max(Width, widthOf(NameOf(O)));
  for (const Occupant &O : Shown)
    T.add("    " + padded(NameOf(O), Width + 2) + PlaceOf(O), grouped(O.Bytes));
  uint64_t Rest = 0;
  for (const Occupant &O : ArrayRef(All).drop_front(Shown.size()))
    Rest += O.Bytes;
  if (Rest)
    T.add("    " + grouped(All.size() - Shown.size()) + " more", grouped(Rest));
}

/// Once for each set of targets that have the same variables.
static void addBuiltBank(Table &T, const Bank &B, const Report &R) {
  for (const DevicePass &Pass : R.Code.Units[B.Units.front()].Passes) {
    Bank Own{nullptr, B.Units};
    Own.IsIncomplete = B.IsIncomplete;
    for (const TargetLayout &Each : B.ByTarget)
      if (Each.For.name() == Pass.Targets.front().name())
        Own.First = Each.Contents;
    bool ShowsOthers = R.Verbosity == Detail::Verbose && Pass.CompilerBytes;
    if (Own.bytes() || ShowsOthers)
      addBank(T, bankName(B, R.Code) + " (" + namesOf(Pass.Targets) + ")", Own,
              R);
    if (ShowsOthers)
      T.add("    apart from it, the compiler's own",
            grouped(Pass.CompilerBytes));
  }
}

static void printBanks(const Report &R, raw_ostream &Out) {
  Table T;
  T.add("Banks", "bytes", "free");
  std::vector<const Bank *> Shown = shownBanks(R), Small;
  auto IsBuilt = [&](const Bank &B) {
    return !B.Link && R.Code.Units[B.Units.front()].isBuilt();
  };
  // These have a bank of the compiler's to show, even if they are in a link.
  for (const Bank &B : R.Laid.OfUnits)
    if (R.Verbosity == Detail::Verbose && IsBuilt(B) && R.shows(B) &&
        !llvm::is_contained(Shown, &B))
      Shown.push_back(&B);
  // A header's tables give the same bank to each unit that includes it.
  std::map<const Bank *, unsigned> Twins;
  std::map<std::string, const Bank *> ByContents;
  llvm::erase_if(Shown, [&](const Bank *B) {
    std::string Key = variantOf(*B, R.Code) + freeBytes(*B, R);
    for (const Slot &S : B->last().Slots)
      Key += displayLine(S.Var->Where) + S.Var->Name;
    return !B->Link && !IsBuilt(*B) && R.Verbosity != Detail::Verbose &&
           Twins[ByContents.try_emplace(Key, B).first->second]++;
  });
  size_t SmallUnits = 0;
  for (const Bank *B : Shown) {
    if (IsBuilt(*B))
      addBuiltBank(T, *B, R);
    else if (B->Link || B == Shown.front() || Shown.size() <= 3 ||
             2 * B->bytes() >= R.limitOf(*B) || R.Verbosity == Detail::Verbose)
      addBank(T,
              bankTitle(*B, R.Code) +
                  (Twins[B] > 1
                       ? " and " + grouped(Twins[B] - 1) + " more alike"
                       : ""),
              *B, R);
    else
      SmallUnits += Twins[Small.emplace_back(B)];
  }
  if (!Small.empty())
    T.add("  " + counted(SmallUnits, "unit") + " with a bank each, fullest",
          grouped(Small.front()->bytes()), freeBytes(*Small.front(), R));
  size_t Count = R.Laid.Summed.size(),
         Banks = llvm::count_if(R.Laid.real(), [&](const Bank *B) {
           return B->bytes() &&
                  llvm::binary_search(R.Laid.Summed, B->Units.front());
         });
  StringRef Configuration;
  for (unsigned Unit : R.Laid.Summed)
    Configuration =
        std::max<StringRef>(Configuration, R.Code.Units[Unit].Configuration);
  T.add((Count == 1 ? "Sum of the 1 unit"
                    : "Sum of all " + counted(Count, "unit")) +
            (Configuration.empty() ? "" : " of " + Configuration.str()) +
            (R.Laid.isIncomplete() ? ", at least" : ""),
        grouped(R.Laid.Total), "",
        Banks > 1 ? "in " + grouped(Banks) + " separate banks"
        : R.Laid.isIncomplete()
            ? ""
            : grouped(uint64_t(double(R.Laid.Total) * 100 / BankBytes)) +
                  "% of 64 KB");
  T.print(Out);
}

static void printSubtotals(const std::string &Title,
                           std::vector<Subtotal> Totals, const Report &R,
                           raw_ostream &Out) {
  llvm::erase_if(Totals, [](const Subtotal &S) { return !S.Bytes; });
  if (Totals.size() < (R.Verbosity == Detail::Verbose ? 1 : 2))
    return;
  Table T;
  T.add(Title, "bytes", "units");
  for (const Subtotal &S : shortened(Totals, R))
    T.add("  " + S.Name, grouped(S.Bytes), grouped(S.Units));
  if (size_t Rest = Totals.size() - shortened(Totals, R).size())
    T.add("  " + grouped(Rest) + " more, with --verbose");
  T.print(Out);
}

static void printReads(const Report &R, raw_ostream &Out) {
  std::vector<DivergentVariable> Variables = divergentVariables(R);
  if (Variables.empty())
    return;
  size_t Width = 0;
  for (const DivergentVariable &V : Variables)
    Width = std::max(Width, widthOf(V.worst().Subject));
  Table T;
  T.add("Divergent reads, worst first", "reads", "addresses", "impact  cost");
  for (const DivergentVariable &V : Variables)
    T.add("  " + padded(V.worst().Subject, Width + 2) + displayLine(V.Where),
          grouped(V.Reads.size()), V.Addresses,
          padded(enumName(V.cost().Level).str(), 8) + describeCost(V.cost()));
  T.print(Out);
}

static void printKernels(const Report &R, raw_ostream &Out) {
  std::vector<KernelRow> Kernels = shownKernels(R);
  auto Print = [&](const std::string &Title, auto BytesOf, bool ListsNames) {
    auto Rows = llvm::filter_to_vector(
        Kernels, [&](const KernelRow &K) { return BytesOf(K).has_value(); });
    llvm::stable_sort(Rows, [&](const KernelRow &A, const KernelRow &B) {
      return BytesOf(A) > BytesOf(B);
    });
    Table T;
    T.add(Title, "bytes");
    for (const KernelRow &K : Rows)
      T.add("  " + K.Name.str() + "  " + displayLine(K.Where),
            grouped(BytesOf(K).value_or(0)), "",
            ListsNames ? listed(K.Variables) : "");
    if (!Rows.empty())
      T.print(Out);
  };
  Print(
      "Kernel footprints (the cache holds about 2 KB)",
      [](const KernelRow &K) {
        return K.Bytes ? std::optional(K.Bytes) : std::nullopt;
      },
      /*ListsNames=*/true);
  Print("Kernel parameters", std::mem_fn(&KernelRow::ParameterBytes),
        /*ListsNames=*/false);
}

static void printEdits(const Finding &F, const Report &R, raw_ostream &Out) {
  constexpr size_t MostLines = 15, MostColumns = 160;
  std::vector<std::string> Lines = changedLines(F.Rewrite.Edits, R);
  ArrayRef<std::string> Shown = ArrayRef(Lines).take_front(
      R.Verbosity == Detail::Verbose ? Lines.size() : MostLines);
  for (StringRef Line : Shown) {
    std::string Text = validText(Line.take_front(MostColumns));
    // Source must not steer the terminal.
    std::replace_if(
        Text.begin(), Text.end(),
        [](unsigned char C) { return C < ' ' && C != '\t'; }, '?');
    llvm::WithColor(Out,
                    Line.starts_with("+ ")   ? raw_ostream::GREEN
                    : Line.starts_with("- ") ? raw_ostream::RED
                                             : raw_ostream::SAVEDCOLOR,
                    /*Bold=*/false, /*BG=*/false,
                    Out.colors_enabled() ? llvm::ColorMode::Enable
                                         : llvm::ColorMode::Disable)
        << "      " << (Line.size() > 1 && Line[1] == ' ' ? "" : "--fix, at ")
        << Text << (Line.size() > MostColumns ? "..." : "");
    Out << "\n";
  }
  if (Shown.size() < Lines.size())
    Out << "      and more, which --diff shows\n";
}

void writeText(const Report &R, raw_ostream &Out) {
  for (const Finding &F :
       R.Verbosity == Detail::Normal ? overviewOf(R) : R.Findings) {
    R.Text.print(Out, F.Where, F.Level, F.Message + " [" + F.Check.str() + "]",
                 /*ShowsLine=*/true);
    for (const Note &N : F.allNotes())
      R.Text.print(Out, N.Where, std::nullopt, N.Message,
                   R.Verbosity == Detail::Verbose);
    if (R.Verbosity != Detail::Quiet)
      printEdits(F, R, Out);
  }
  if (R.Verbosity == Detail::Quiet)
    return;

  printBanks(R, Out);
  printSubtotals("By library", totalsByLibrary(R), R, Out);
  printSubtotals("By directory", totalsByDirectory(R), R, Out);
  printReads(R, Out);
  if (R.Verbosity == Detail::Verbose)
    printKernels(R, Out);

  Out << "\n";
  if (R.Baseline) {
    for (const BankChange &Change : R.Baseline->Banks)
      Out << "Since the baseline: " << describeChange(Change, R) << "\n";
    for (const std::string &Entry : R.Baseline->Fixed)
      Out << "Fixed since the baseline: " << Entry << "\n";
  }
  for (const std::string &Line : caveats(R, R.Verbosity == Detail::Verbose))
    Out << Line << "\n";
  // The reasons go to standard error, whatever the format.
  std::vector<const ReportedGap *> Faults = leadingGaps(R);
  llvm::erase_if(Faults, [](const ReportedGap *G) { return !G->Unit; });
  for (const ReportedGap *G : shortened(Faults, R))
    Out << "Not fully analysed: " << displayPath(R.Code.Units[*G->Unit].File)
        << R.Code.Units[*G->Unit].Part << " ("
        << enumName(R.Code.Units[*G->Unit].status()) << ")\n";
  if (size_t Rest = Faults.size() - shortened(Faults, R).size())
    Out << "Not fully analysed: " << grouped(Rest)
        << " more, which --verbose lists\n";
  for (const std::string &Step : nextSteps(R))
    Out << "Next: " << Step << "\n";
  Out << verdictLine(R) << ".\n";
}

} // namespace cmem
