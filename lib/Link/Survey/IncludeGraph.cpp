//===- IncludeGraph.cpp - Which files may include which -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "IncludeGraph.h"
#include "Frontend/Scan/RawTokens.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Overlay.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cmem {

const ExternalNames &IncludeGraph::File::names() const {
  if (Names)
    return *Names;
  Names.emplace();
  forEachRawToken(Text, [&](const RawToken &T) {
    bool IsIdentifier = T.What == RawToken::Identifier;
    if (T.Directive.empty())
      Names->add(T.Text, IsIdentifier);
    else if (T.Directive == "define" && IsIdentifier)
      Names->Used.insert(T.Text);
  });
  return *Names;
}

void IncludeGraph::offer(StringRef Path) {
  Offered[sys::path::filename(Path)].insert(Path);
}

unsigned IncludeGraph::numberOf(StringRef Path) {
  auto [Found, IsNew] = Numbers.try_emplace(Path, Files.size());
  if (IsNew)
    Files.emplace_back().Path = Path;
  return Found->second;
}

ArrayRef<unsigned> IncludeGraph::resolve(StringRef Spelling,
                                         StringRef Directory) {
  auto [Entry, IsNew] =
      Resolved.try_emplace((Directory + "/" + Spelling).str());
  SmallVector<unsigned, 1> &Found = Entry->second;
  if (!IsNew)
    return Found;
  auto Try = [&](StringRef Place) {
    if (isSourceFile(absolutePath(Spelling, Place)))
      Found.push_back(numberOf(canonicalPath(Spelling, Place)));
    return !Found.empty();
  };
  if (!Directory.empty() && Try(Directory))
    return Found;
  if (!Directory.empty())
    return Found.assign(to_vector(resolve(Spelling, ""))), Found;

  // `../include/a.h` is relative to some directory that is not known.
  StringRef Tail =
      Spelling.contains("./") ? Spelling.rsplit("./").second : Spelling;
  if (auto Same = Offered.find(sys::path::filename(Tail));
      Same != Offered.end())
    for (StringRef Path : Same->second.keys())
      if (Path.ends_with(("/" + Tail).str()))
        Found.push_back(numberOf(canonicalPath(Path)));
  if (Found.empty())
    (void)any_of(SearchPath, Try);
  return Found;
}

void IncludeGraph::load(unsigned Number) {
  File &Own = Files[Number];
  if (isSourceFile(Own.Path))
    Own.Buffer = expectedToOptional(readFile(Own.Path)).value_or(nullptr);
  Own.Text = Own.Buffer ? withoutByteOrderMark(Own.Buffer->getBuffer()) : "";
  for (StringRef Rest = Own.Text; !Rest.empty();) {
    Rest = Rest.split('#').second.ltrim(" \t");
    if (!Rest.consume_front("include"))
      continue;
    Rest.consume_front("_next");
    StringRef Operand = Rest.ltrim(" \t");
    Own.HasComputedInclude |= Operand.size() != Rest.size() &&
                              !Operand.empty() && isUpper(Operand[0]);
    if (!Operand.consume_front("\"") && !Operand.consume_front("<"))
      continue;
    StringRef Spelling = Operand.take_front(Operand.find_first_of("\">\n"));
    for (unsigned Included :
         resolve(Spelling, sys::path::parent_path(Own.Path)))
      Files[Included].Includers.push_back(Number);
  }
}

unsigned IncludeGraph::add(StringRef Path) {
  unsigned Number = numberOf(Path);
  while (Loaded < Files.size())
    load(Loaded++);
  return Number;
}

BitVector IncludeGraph::reaching(function_ref<bool(const File &)> Holds) const {
  BitVector Result(Files.size());
  SmallVector<unsigned> Pending;
  for (auto [Number, Each] : enumerate(Files))
    if (Holds(Each))
      Pending.push_back(Number);
  while (!Pending.empty()) {
    unsigned Next = Pending.pop_back_val();
    if (!Result[Next])
      append_range(Pending, Files[Next].Includers);
    Result.set(Next);
  }
  return Result;
}

} // namespace cmem
