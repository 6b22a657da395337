//===- Json.cpp - The report for programs ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Facts.h"

using namespace llvm;

namespace cmem {

constexpr int FormatVersion = 1;

namespace {

class JsonWriter {
public:
  JsonWriter(const Report &R, raw_ostream &Out)
      : R(R), Code(R.Code), J(Out, 2) {}
  void write();

private:
  void text(StringRef Key, StringRef Value) {
    J.attribute(Key, jsonText(Value));
  }
  void place(const Location &Where) {
    text("file", displayPath(Where.File));
    J.attribute("line", Where.Line);
    J.attribute("column", Where.Column);
  }
  /// An object for each of \p Items.
  template <class Range, class Writer>
  void list(StringRef Key, const Range &Items, Writer &&Write) {
    J.attributeArray(Key, [&] {
      for (const auto &Item : Items)
        J.object([&] { Write(Item); });
    });
  }
  void writeBank(const Bank &B);
  void writeUnit(const Bank &B);
  void writeLink(const Bank &B);
  void writeRead(const Read &Each);
  void writeFinding(const Finding &F, StringRef Fingerprint);
  void writeBaseline(const Comparison &C);

  const Report &R;
  const Codebase &Code;
  json::OStream J;
};

} // namespace

void JsonWriter::writeBank(const Bank &B) {
  const Layout &L = B.last();
  J.attribute("bytes", L.Bytes);
  if (L.Least != L.Most) {
    J.attribute("minBytes", L.Least);
    J.attribute("maxBytes", L.Most);
  }
  J.attribute("fits", B.fits());
  if (B.For.Arch)
    text("target", B.For.name());
  list("symbols", L.Slots, [&](const Slot &S) {
    text("name", S.Var->Name);
    J.attribute("bytes", S.Var->Bytes);
    J.attribute("offset", S.Offset);
    place(S.Var->Where);
    text("linkage", enumName(S.Var->Link));
  });
}

void JsonWriter::writeUnit(const Bank &B) {
  const UnitSummary &U = Code.Units[B.Units.front()];
  text("file", displayPath(U.File));
  text("status", enumName(U.State));
  if (U.State != Status::Analyzed)
    text("reason", U.Reason);
  if (!U.Library.empty())
    text("library", U.Library);
  writeBank(B);
}

void JsonWriter::writeLink(const Bank &B) {
  text("name", B.Link->Name);
  J.attributeArray("units", [&] {
    for (unsigned Member : B.Units)
      J.value(jsonText(displayPath(Code.Units[Member].File)));
  });
  text("outcome", enumName(B.Result));
  J.attribute("firstLayoutBytes", B.First.Bytes);
  writeBank(B);
}

void JsonWriter::writeRead(const Read &Each) {
  place(Each.Where);
  text("symbol", Code.variableName(Each));
  text("kernel", Code.kernelName(Each));
  text("verdict", enumName(Each.Result));
  J.attribute("ways", Each.Ways);
  if (Each.Result >= Verdict::LaunchDependent)
    text("cause", Each.DependsOnData ? "data" : "thread-index");
  if (Each.IsParameter)
    J.attribute("parameter", true);
}

void JsonWriter::writeFinding(const Finding &F, StringRef Fingerprint) {
  text("check", F.Check);
  text("severity", enumName(F.Level));
  place(F.Where);
  text("message", F.Message);
  text("symbol", F.Subject);
  if (F.Read.Ways)
    J.attribute("ways", F.Read.Ways);
  text("fingerprint", Fingerprint);
  list("notes", F.allNotes(), [&](const Note &N) {
    place(N.Where);
    text("message", N.Message);
  });
  list("fix", F.Fix, [&](const Edit &E) {
    place(E.Where);
    J.attribute("length", E.Length);
    text("text", E.Text);
  });
}

void JsonWriter::writeBaseline(const Comparison &C) {
  J.attribute("known", C.Known);
  J.attribute("fixed", encode(C.Fixed));
  list("banks", C.Banks, [&](const BankChange &Change) {
    text("name", Change.Name);
    J.attribute("change", Change.Change);
    J.attribute("bytes", Change.Now ? Change.Now->bytes() : 0);
    list("symbols", Change.Variables, [&](const auto &Variable) {
      text("name", Variable.first);
      J.attribute("change", Variable.second);
    });
  });
}

void JsonWriter::write() {
  auto IsShown = [&](const Bank &B) { return R.shows(B); };
  auto WriteSubtotal = [&](const Subtotal &S) {
    text("name", S.Name);
    J.attribute("units", S.Units);
    J.attribute("bytes", S.Bytes);
  };
  J.objectBegin();
  J.attribute("version", FormatVersion);
  J.attributeObject("total", [&] {
    J.attribute("bytes", R.Laid.Total);
    J.attribute("limit", R.Options.front().MaxTotal.value_or(BankBytes));
  });
  list("units", make_filter_range(R.Laid.OfUnits, IsShown),
       [&](const Bank &B) { writeUnit(B); });
  list("links", make_filter_range(R.Laid.OfLinks, IsShown),
       [&](const Bank &B) { writeLink(B); });
  list("libraries", totalsByLibrary(R), WriteSubtotal);
  list("directories", totalsByDirectory(R), WriteSubtotal);

  std::vector<Footprint> Kernels = footprintsOf(Code);
  erase_if(Kernels, [&](const Footprint &F) { return !R.ShowsUnit[F.Unit]; });
  list("kernels", Kernels, [&](const Footprint &F) {
    text("name", F.Kernel->Name);
    place(F.Kernel->Where);
    text("unit", displayPath(Code.Units[F.Unit].File));
    J.attribute("bytes", F.Bytes);
    J.attribute("symbols", encode(F.Variables));
  });
  list("reads", shownReads(R), [&](const Read &Each) { writeRead(Each); });
  std::vector<std::string> Fingerprints = fingerprints(R);
  list("findings", seq(R.Findings.size()), [&](size_t Index) {
    writeFinding(R.Findings[Index], Fingerprints[Index]);
  });
  J.attribute("suppressed", R.Suppressed);
  Report Whole = R;
  Whole.Verbosity = Detail::Verbose;
  J.attribute("caveats", encode(caveats(Whole)));
  if (R.Baseline)
    J.attributeObject("baseline", [&] { writeBaseline(*R.Baseline); });
  J.objectEnd();
}

void writeJson(const Report &R, raw_ostream &Out) {
  JsonWriter(R, Out).write();
  Out << "\n";
}

} // namespace cmem
