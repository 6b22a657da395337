//===- Json.cpp - The report for programs ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Formats.h"
#include "llvm/Support/Format.h"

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
  void cost(std::optional<double> Replays) {
    J.attributeBegin("cost");
    if (Replays)
      J.rawValue([&](raw_ostream &Out) { Out << format("%.4g", *Replays); });
    else
      J.value(nullptr);
    J.attributeEnd();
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
  void writeSymbols(const Layout &L);
  void writeUnit(const Bank &B);
  void writeLink(const Bank &B);
  void writeRead(const Read &Each);
  void writeFinding(const Finding &F, StringRef Fingerprint);
  void writeGap(const ReportedGap &G);
  void writeBaseline(const Comparison &C);

  const Report &R;
  const Codebase &Code;
  json::OStream J;
};

} // namespace

void JsonWriter::writeBank(const Bank &B) {
  const Layout &L = B.last();
  J.attribute("bytes", L.Bytes);
  if (L.Least != L.Most || B.IsIncomplete)
    J.attribute("minBytes", L.Least);
  if (L.Least != L.Most && !B.IsIncomplete)
    J.attribute("maxBytes", L.Most);
  J.attribute("fits", B.fits());
  if (StringRef Name = B.Link ? B.Link->Configuration
                              : Code.Units[B.Units.front()].Configuration;
      !Name.empty())
    text("configuration", Name);
  if (B.For.Arch)
    text("target", B.For.name());
  writeSymbols(L);
}

void JsonWriter::writeSymbols(const Layout &L) {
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
  text("status", enumName(U.status()));
  if (U.fault())
    text("reason", U.fault()->Message);
  if (!U.Library.empty())
    text("library", U.Library);
  if (U.Mode.Input != InputKind::Cuda)
    text("input", enumName(U.Mode.Input));
  if (!U.Part.empty())
    text("part", U.Part);
  writeBank(B);
  if (U.isBuilt())
    list("targets", B.ByTarget, [&](const TargetLayout &Each) {
      text("target", Each.For.name());
      J.attribute("bytes", Each.Contents.Bytes);
      J.attribute(
          "compilerBytes",
          Code.pass(Code.passesFor(B.Units, Each.For).front()).CompilerBytes);
      writeSymbols(Each.Contents);
    });
}

void JsonWriter::writeLink(const Bank &B) {
  text("name", B.Link->Name);
  J.attributeArray("units", [&] {
    for (unsigned Member : B.Units)
      J.value(jsonText(displayPath(Code.Units[Member].File)));
  });
  text("outcome",
       enumName(B.fits().has_value() ? B.Result : Outcome::Unsettled));
  J.attribute("firstLayoutBytes", B.First.Bytes);
  writeBank(B);
}

void JsonWriter::writeRead(const Read &Each) {
  place(Each.Where);
  text("symbol", Code.variableName(Each));
  text("kernel", Code.kernelName(Each));
  text("verdict", enumName(Each.Result));
  J.attribute("ways", Each.Ways);
  if (Each.diverges()) {
    text("cause", Each.DependsOnData ? "data" : "thread-index");
    cost(Each.Cost ? std::optional(Each.Cost->share()) : std::nullopt);
  }
  if (Each.IsParameter)
    J.attribute("parameter", true);
}

void JsonWriter::writeFinding(const Finding &F, StringRef Fingerprint) {
  text("check", F.Check);
  text("severity", enumName(F.Level));
  place(F.Where);
  text("message", F.Message);
  text("symbol", F.Subject);
  if (F.Read) {
    J.attribute("ways", F.Read->Ways);
    text("impact", enumName(F.Read->Table.Level));
  }
  text("fingerprint", Fingerprint);
  list("notes", F.allNotes(), [&](const Note &N) {
    place(N.Where);
    text("message", N.Message);
  });
  list("fix", F.Rewrite.Edits, [&](const Edit &E) {
    place(E.Where);
    J.attribute("length", E.Length);
    text("text", E.Text);
  });
}

void JsonWriter::writeGap(const ReportedGap &G) {
  text("kind", enumName(G.What));
  text("message", G.Unit ? describeGap(G, R) : G.Message);
  if (G.Where.Line)
    place(G.Where);
  else if (!G.Where.File.empty() || G.Unit)
    text("file", displayPath(G.Unit ? Code.Units[*G.Unit].File : G.Where.File));
  if (!G.Cure.empty())
    text("cure", G.Cure);
  J.attribute("fails", G.Fails);
  if (R.Baseline)
    J.attribute("known", G.IsKnown);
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
    uint64_t Limit = R.Options.front().MaxTotal;
    J.attribute("limit", Limit == CheckOptions::Unlimited ? BankBytes : Limit);
  });
  list("units", make_filter_range(R.Laid.OfUnits, IsShown),
       [&](const Bank &B) { writeUnit(B); });
  list("links", make_filter_range(R.Laid.OfLinks, IsShown),
       [&](const Bank &B) { writeLink(B); });
  list("libraries", totalsByLibrary(R), WriteSubtotal);
  list("directories", totalsByDirectory(R), WriteSubtotal);

  list("kernels", shownKernels(R), [&](const KernelRow &Kernel) {
    text("name", Kernel.Name);
    place(Kernel.Where);
    text("unit", displayPath(Code.Units[Kernel.Unit].File));
    J.attribute("bytes", Kernel.Bytes);
    J.attribute("symbols", encode(Kernel.Variables));
    if (Kernel.ParameterBytes)
      J.attribute("parameterBytes", *Kernel.ParameterBytes);
  });
  list("reads", shownReads(R), [&](const Read &Each) { writeRead(Each); });
  list("divergent", divergentVariables(R), [&](const DivergentVariable &V) {
    text("symbol", V.worst().Subject);
    place(V.Where);
    J.attribute("reads", V.Reads.size());
    J.attribute("ways", V.Ways);
    cost(V.cost().Cost);
    text("impact", enumName(V.cost().Level));
    if (V.cost().TimeShare)
      J.attribute("measured", true);
  });
  std::vector<std::string> Fingerprints = fingerprints(R);
  list("findings", seq(R.Findings.size()), [&](size_t Index) {
    writeFinding(R.Findings[Index], Fingerprints[Index]);
  });
  J.attribute("suppressed", R.Suppressed);
  list("gaps", R.Gaps, [&](const ReportedGap &G) { writeGap(G); });
  J.attribute("caveats", encode(caveats(R, /*ListsAll=*/true)));
  if (R.Baseline)
    J.attributeObject("baseline", [&] { writeBaseline(*R.Baseline); });
  J.objectEnd();
}

void writeJson(const Report &R, raw_ostream &Out) {
  JsonWriter(R, Out).write();
  Out << "\n";
}

} // namespace cmem
