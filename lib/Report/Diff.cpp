//===- Diff.cpp - Edits as changed lines ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Diff.h"
#include "Formats.h"

namespace cmem {

/// Unchanged lines on each side of a change.
constexpr unsigned ContextLines = 3;

using Lines = std::vector<std::string>;

/// Each with its end.
static Lines linesOf(StringRef Text) {
  Lines All;
  for (; !Text.empty(); Text = Text.drop_front(All.back().size()))
    All.push_back(
        Text.take_front(std::min(Text.find('\n'), Text.size() - 1) + 1).str());
  return All;
}

namespace {

struct Patch {
  Lines Old;
  /// What replaces some of those, by their index.
  std::map<size_t, Lines> New;
};

} // namespace

/// By file.
static std::map<std::string, Patch> patchesOf(ArrayRef<Edit> Edits,
                                              const Report &R) {
  std::map<std::string, std::vector<const Edit *>> ByFile;
  for (const Edit &E : Edits)
    ByFile[E.Where.File].push_back(&E);
  std::map<std::string, Patch> Patches;
  for (auto &[File, Own] : ByFile) {
    StringRef Stored = R.Text.stored(File), Text = withoutByteOrderMark(Stored);
    llvm::stable_sort(Own,
                      [](auto *A, auto *B) { return B->Where < A->Where; });
    // From the last edit back, so that each offset still holds.
    std::map<size_t, std::string> Edited;
    Patch &P = Patches[File];
    P.Old = linesOf(Stored);
    for (const Edit *E : Own) {
      StringRef Before =
          Stored.take_front(Stored.size() - Text.size() +
                            offsetOf(Text, E->Where.Line, E->Where.Column));
      size_t Index = Before.count('\n');
      // A merge may lack the source.
      if (Index < P.Old.size())
        Edited.try_emplace(Index, P.Old[Index])
            .first->second.replace(Before.size() - (Before.rfind('\n') + 1),
                                   E->Length, E->Text);
    }
    for (const auto &[Index, Line] : Edited)
      P.New[Index] = linesOf(Line);
  }
  return Patches;
}

/// The lines of \p P from \p First up to \p End, each after its sign.
static Lines signedLines(const Patch &P, size_t First, size_t End) {
  Lines Result;
  for (size_t Index = First; Index < End; ++Index) {
    auto Changed = P.New.find(Index);
    ArrayRef<std::string> Added = Changed == P.New.end()
                                      ? ArrayRef(P.Old[Index])
                                      : ArrayRef(Changed->second);
    bool Stays = !Added.empty() && Added.front() == P.Old[Index];
    Result.push_back((Stays ? " " : "-") + P.Old[Index]);
    for (const std::string &Line : Added.drop_front(Stays))
      Result.push_back("+" + Line);
  }
  return Result;
}

std::vector<std::string> changedLines(ArrayRef<Edit> Edits, const Report &R) {
  Lines Result;
  for (const auto &[File, P] : patchesOf(Edits, R)) {
    for (size_t Index : llvm::make_first_range(P.New)) {
      Result.push_back(displayLine({File, unsigned(Index + 1)}));
      for (StringRef Line : signedLines(P, Index, Index + 1))
        Result.push_back((Line.take_front() + " " +
                          withoutByteOrderMark(Line.drop_front()).rtrim("\r\n"))
                             .str());
    }
  }
  return Result;
}

/// As git writes a name.
static std::string nameInPatch(const std::string &Name) {
  std::string Escaped;
  llvm::raw_string_ostream(Escaped).write_escaped(Name);
  return Escaped == Name ? Name : '"' + Escaped + '"';
}

static void printHunks(const Patch &P, raw_ostream &Out) {
  size_t Added = 0;
  for (auto Next = P.New.begin(); Next != P.New.end();) {
    size_t First = Next->first - std::min<size_t>(Next->first, ContextLines),
           End = Next->first, Before = Added;
    for (; Next != P.New.end() && Next->first <= End + ContextLines; ++Next) {
      End = std::min(Next->first + 1 + ContextLines, P.Old.size());
      Added += Next->second.size() - 1;
    }
    Out << "@@ -" << First + 1 << "," << End - First << " +"
        << First + 1 + Before << "," << End - First + Added - Before << " @@\n";
    for (StringRef Line : signedLines(P, First, End))
      Out << Line
          << (Line.ends_with("\n") ? "" : "\n\\ No newline at end of file\n");
  }
}

std::string unifiedDiff(const Report &R) {
  std::vector<Edit> Edits;
  for (const Finding &F : R.Findings)
    llvm::append_range(Edits, F.Rewrite.Edits);
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  for (const auto &[File, P] : patchesOf(Edits, R)) {
    std::string Path = checkoutPath(File), Old = nameInPatch("a/" + Path),
                New = nameInPatch("b/" + Path);
    StringRef End = StringRef(Path).contains(' ') ? "\t\n" : "\n";
    Out << "diff --git " << Old << " " << New << "\n--- " << Old << End
        << "+++ " << New << End;
    printHunks(P, Out);
  }
  return Text;
}

} // namespace cmem
