//===- Analyzer.cpp - Scans and parses, in parallel -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analyzer.h"
#include "cmem/Build/Macros.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Frontend/Modules.h"
#include "cmem/Frontend/Preludes.h"
#include "cmem/Frontend/Session.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Overlay.h"
#include "cmem/Support/Pack.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace cmem {

unsigned Analyzer::run(Stage &S) {
  // An entry is a manifest, a null character and the value.
  auto AnswerIn = [](StringRef Entry) {
    auto [Manifest, Value] = Entry.split('\0');
    return Answer{Manifest, Value};
  };
  std::vector<size_t> Missing;
  for (auto [Task, Key] : enumerate(S.Keys)) {
    std::optional<std::string> Entry =
        Key.empty() ? std::nullopt : Store.get(Key);
    if (!Entry || !Store.isCurrent(AnswerIn(*Entry).Manifest) ||
        (S.Recall && !S.Recall(Task, AnswerIn(*Entry))))
      Missing.push_back(Task);
    else if (!S.Recall)
      S.Done(Task, AnswerIn(*Entry));
  }
  if (Missing.empty())
    return 0;
  HasWritten = true;

  size_t Finished = 0;
  auto ShowProgress = [&] {
    if (Progress)
      Progress(S.Label, Finished, Missing.size());
  };
  ShowProgress();
  if (S.Prepare)
    S.Prepare(Missing);
  // Each worker makes its own, after the fork.
  std::optional<Session> Own;
  runInWorkers(
      Missing.size(), Limits,
      [&](size_t Next) {
        std::string Value = S.Work(Missing[Next], Own ? *Own : Own.emplace());
        if (S.Keys[Missing[Next]].empty())
          return '\0' + Value;
        std::string Entry =
            Store.share(Own->takeManifest().Text) + '\0' + Value;
        Store.put(S.Keys[Missing[Next]], Entry);
        return Entry;
      },
      [&](size_t Next, Expected<std::string> Entry) {
        ++Finished;
        ShowProgress();
        S.Done(Missing[Next],
               Entry ? Expected<Answer>(AnswerIn(*Entry)) : Entry.takeError());
      });
  return Missing.size();
}

template <class T, class A> static Expected<T> valueOf(Expected<A> &Answer) {
  if (!Answer)
    return Answer.takeError();
  return unpack<T>(Answer->Value);
}

/// A `.cu` file that another includes is no unit, unless the build says so.
static std::vector<bool> findIncluded(Project &P,
                                      ArrayRef<UnitRecord> Records) {
  StringMap<StringRef> Included;
  for (const UnitRecord &Record : Records)
    for (const SourceFile &Source : Record.Scan.Outline.Sources)
      if (P.WasListed && Record.Scan.Outline.Mode.Input == InputKind::Cuda &&
          Source.Path != Record.Scan.Outline.File)
        Included.try_emplace(Source.Path, Record.Scan.Outline.File);

  std::vector<bool> IsPart;
  IsPart.reserve(P.Units.size());
  for (const Unit &U : P.Units)
    IsPart.push_back(Included.contains(U.File));
  // Files that include one another still need an analysis.
  if (all_equal(IsPart))
    IsPart.assign(IsPart.size(), false);
  for (auto [U, Is] : zip(P.Units, IsPart))
    if (Is)
      addGap(P.Build.Gaps,
             {Gap::AssumedPart,
              {U.File},
              displayPath(U.File) + " is compiled only as a part of " +
                  displayPath(Included[U.File]),
              "included"});
  return IsPart;
}

/// Other input than CUDA is quick to read, so its outline is all of it.
static ScanResult readWhole(const Unit &U) {
  ScanResult Scan{U.Built                                     ? *U.Built
                  : U.Command.Mode.Input == InputKind::OpenCL ? readOpenCL(U)
                                                              : readIr(U)};
  Scan.Exports.clear();
  return Scan;
}

std::vector<UnitRecord> Analyzer::scan(Project &P) {
  Stage S{"scanning"};
  StringMap<std::string> Toolchains;
  for (const Unit &U : P.Units) {
    if (!U.isCuda()) {
      S.Keys.emplace_back();
      continue;
    }
    auto [Toolchain, IsNew] = Toolchains.try_emplace(U.Kit.Root);
    if (IsNew) {
      Unit Plain = U;
      Plain.Command.Parser.clear();
      Toolchain->second = Session().toolchainKey(Plain);
    }
    // Messages hold paths relative to the working directory.
    S.Keys.push_back(
        join_items('\n', "scan", workingDirectory(), Toolchain->second,
                   U.Kit.Root, U.Kit.version(), U.Spelling, U.File, U.Directory,
                   U.Problem, U.Command.Output, pack(U.Command),
                   U.Kit.MathHeaders, U.IsOfUnknownLanguage ? "?" : ""));
  }

  std::vector<UnitRecord> All(P.Units.size());
  std::vector<std::string> Inputs(P.Units.size()), Read(P.Units.size());
  S.Work = [&](size_t Task, Session &Own) {
    const Unit &U = P.Units[Task];
    return pack(U.isCuda() ? Own.scan(U, P.Headers) : readWhole(U));
  };
  S.Done = [&](size_t Task, Expected<Answer> Result) {
    Inputs[Task] = Result ? digest(Result->Manifest) : "";
    Read[Task] = Result && Manifests ? Result->Manifest : "";
    ScanResult &Scan = All[Task].Scan = {};
    if (Error Failure = valueOf<ScanResult>(Result).moveInto(Scan))
      Scan.Outline = {
          P.Units[Task].describe(),
          {{}, {}, {gapAt(Gap::Failed, {}, toString(std::move(Failure)))}}};
  };
  S.Recall = [&](size_t Task, Answer Cached) {
    S.Done(Task, Cached);
    return all_of(All[Task].Scan.Searches, [&](const HeaderSearch &Search) {
      const Unit &U = P.Units[Task];
      return Search.result() ==
             P.Headers
                 .find(Search.Spelling, Search.Includer, U.File, U.Kit.Root)
                 .result();
    });
  };
  Scanned += run(S);

  std::vector<bool> IsPart = findIncluded(P, All);
  // Today's build may have units that an earlier revision lacks.
  for (auto [Index, U] : enumerate(P.Units))
    IsPart[Index] = IsPart[Index] ||
                    (shownOverlay().count(U.File) && !isSourceFile(U.File));
  std::vector<UnitRecord> Records;
  std::vector<Unit> Units = std::exchange(P.Units, {});
  ScanKeys.clear();
  if (Manifests)
    Manifests->clear();
  for (auto [Old, U, Record] : enumerate(Units, All)) {
    Record.Index = Records.size();
    if (IsPart[Old])
      continue;
    append_range(U.Command.Parser, Record.Scan.InferredFlags);
    P.Units.push_back(std::move(U));
    ScanKeys.push_back(S.Keys[Old] + Inputs[Old]);
    Records.push_back(std::move(Record));
    if (Manifests)
      Manifests->push_back(std::move(Read[Old]));
  }
  for (DeviceLink &Link : P.Build.Links) {
    erase_if(Link.Units, [&](unsigned Old) { return IsPart[Old]; });
    for (unsigned &Member : Link.Units)
      Member = All[Member].Index;
  }
  erase_if(P.Build.Links,
           [](const DeviceLink &Link) { return Link.Units.empty(); });
  return Records;
}

void Analyzer::parse(const Project &P, std::vector<UnitRecord> &Records,
                     ArrayRef<unsigned> Chosen) {
  std::vector<unsigned> Order;
  for (unsigned Index : Chosen) {
    if (P.Units[Index].isCuda())
      Order.push_back(Index);
    else
      Records[Index].Parsed = Records[Index].Scan.Outline;
  }
  stable_sort(Order, [&](unsigned A, unsigned B) {
    return Records[A].Scan.Weight > Records[B].Scan.Weight;
  });
  Stage S{"parsing"};
  for (unsigned Index : Order)
    S.Keys.push_back((Records[Index].Parameters ? "parameters " : "parse ") +
                     ScanKeys[Index] + (TakesShortcuts ? "" : " in full"));
  S.Prepare = [&](ArrayRef<size_t> Tasks) {
    auto Missing = map_to_vector(Tasks, [&](size_t Task) -> const UnitRecord * {
      return &Records[Order[Task]];
    });
    addPreludes(Preludes, P, Missing, TakesShortcuts, Limits);
  };
  S.Work = [&](size_t Task, Session &Own) {
    const UnitRecord &Record = Records[Order[Task]];
    return pack(Own.parse(P.Units[Record.Index], Record.Scan,
                          {Record.Parameters, TakesShortcuts, Preludes}));
  };
  S.Done = [&](size_t Task, Expected<Answer> Result) {
    UnitRecord &Record = Records[Order[Task]];
    if (Error Failure = valueOf<UnitContents>(Result).moveInto(
            Record.Parsed.emplace(Record.Scan.Outline)))
      Record.Parsed->Gaps.push_back(
          gapAt(Gap::Failed, {}, toString(std::move(Failure))));
  };
  Parsed += run(S);
}

std::vector<HostFileSummary>
Analyzer::readHostFiles(const Project &P, ArrayRef<std::string> Files) {
  Project Hosts;
  StringSet<> Wanted(from_range, Files);
  for (const Unit &Each : P.HostUnits) {
    if (!Wanted.erase(Each.File))
      continue;
    Unit &U = Hosts.Units.emplace_back(Each);
    U.Kit = P.Units.front().Kit;
    U.Command.Targets = {P.Units.front().Command.Targets.back()};
    // Its compiler is taken to be the one that nvcc uses.
    for (const std::string &Flag : P.Units.front().Command.Parser)
      if (StringRef(Flag).starts_with("-D__cmem_") &&
          (StringRef(Flag).contains("GNU") ||
           StringRef(Flag).contains("clang")))
        U.Command.Parser.push_back(Flag);
    addHostHeaders(U.Command, findHostCompiler(P.Units.front().Command, U.Kit,
                                               P.Units.front().Directory));
    for (StringRef Name : {"__CUDACC__", "__NVCC__"})
      U.Command.Parser.push_back(hideMacro(Name));
    U.Command.Mode = {};
    U.Command.Mode.Relocatable = U.Command.Mode.HostOnly = true;
    // C is read as C++.
    erase_if(U.Command.Parser, [](StringRef Flag) {
      return Flag.starts_with("-std=") && !Flag.contains("++");
    });
  }
  Hosts.Headers = P.Headers;
  std::vector<UnitRecord> Records = scan(Hosts);
  std::vector<unsigned> Readable;
  for (UnitRecord &Record : Records) {
    Record.Scan.Outline.Passes.clear();
    Record.Scan.HostDiffers = true;
    if (!Record.Scan.Outline.fault())
      Readable.push_back(Record.Index);
  }
  parse(Hosts, Records, Readable);

  std::vector<HostFileSummary> Summaries;
  for (const UnitRecord &Record : Records) {
    const UnitSummary &Outline = Record.Scan.Outline;
    const UnitContents &Contents = Record.Parsed ? *Record.Parsed : Outline;
    Summaries.push_back(
        {Outline.File, Outline.Sources, Contents.Host, Contents.Gaps});
  }
  return Summaries;
}

Evaluation::Results Analyzer::analyzeReads(Evaluation::Programs All) {
  Stage S{"analysing reads"};
  std::vector<std::pair<size_t, unsigned>> Shares;
  for (auto [Job, Parts] : enumerate(All)) {
    std::string Key = "reads " + digest(pack(Parts));
    for (unsigned Share = 0; Share < countShares(Parts); ++Share) {
      S.Keys.push_back(Key + utostr(Share));
      Shares.emplace_back(Job, Share);
    }
  }
  // The reads go in by task, not as the workers finish.
  std::vector<std::string> Done(Shares.size());
  S.Work = [&](size_t Task, Session &) {
    auto Reads = analyzeShare(All[Shares[Task].first], Shares[Task].second);
    return Reads ? "=" + pack(*Reads) : "!" + toString(Reads.takeError());
  };
  S.Done = [&](size_t Task, Expected<Answer> Result) {
    Done[Task] =
        Result ? Result->Value.str() : "!" + toString(Result.takeError());
  };
  run(S);
  Evaluation::Results Results;
  for (auto [Task, Value] : zip_equal(Shares, Done)) {
    if (!Task.second)
      Results.emplace_back(std::vector<KernelReads>());
    StringRef Text = Value;
    if (!Results.back())
      continue;
    if (Text.consume_front("="))
      append_range(*Results.back(), unpack<std::vector<KernelReads>>(Text));
    else
      Results.back() = makeError(Text.substr(1));
  }
  return Results;
}

void Analyzer::pruneCache(uint64_t MaxBytes) const {
  if (HasWritten)
    Store.prune(MaxBytes);
}

} // namespace cmem
