//===- Analyzer.cpp - Scans and parses, in parallel -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analyzer.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Driver/ReadJobs.h"
#include "cmem/Frontend/Mentions.h"
#include "cmem/Frontend/Session.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Serialize.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Signals.h"
#include <map>

using namespace llvm;

namespace cmem {

/// Precompiling the toolkit's headers costs more than reading them once.
constexpr unsigned MinUnitsPerPrelude = 3;

unsigned Analyzer::run(const Stage &S) {
  // An entry is a manifest, a null character and the value.
  auto AnswerIn = [](StringRef Entry) {
    auto [Manifest, Value] = Entry.split('\0');
    return Answer{digest(Manifest), Value.str()};
  };
  std::vector<size_t> Missing;
  for (auto [Task, Key] : enumerate(S.Keys)) {
    std::optional<std::string> Entry = Store.get(Key);
    if (Entry && Store.isCurrent(StringRef(*Entry).split('\0').first) &&
        S.Holds(StringRef(*Entry).split('\0').second))
      S.Done(Task, AnswerIn(*Entry));
    else
      Missing.push_back(Task);
  }
  if (Missing.empty())
    return 0;
  HasWritten = true;

  size_t Finished = 0;
  auto ShowProgress = [&] {
    if (ShowsProgress)
      errs() << "\r\033[K"
             << (Finished < Missing.size() ? (S.Label + " " + Twine(Finished) +
                                              "/" + Twine(Missing.size()))
                                                 .str()
                                           : "");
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
        std::string Entry = Own->takeManifest() + '\0' + Value;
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
  return deserialize<T>(Answer->Value, "a worker's result");
}

/// A `.cu` file that another includes is no unit, unless the build says so.
static std::vector<bool> findIncluded(Project &P,
                                      ArrayRef<UnitRecord> Records) {
  StringSet<> Included;
  for (const UnitRecord &Record : Records)
    for (const SourceFile &Source : Record.Scan.Outline.Sources)
      if (Source.Path != Record.Scan.Outline.File)
        Included.insert(Source.Path);
  erase_if(P.Build.Unlisted,
           [&](StringRef File) { return Included.contains(File); });
  std::vector<bool> IsPart;
  IsPart.reserve(P.Units.size());
  for (const Unit &U : P.Units)
    IsPart.push_back(P.WasListed && Included.contains(U.File));
  // Files that include one another still need an analysis.
  if (all_equal(IsPart))
    IsPart.assign(IsPart.size(), false);
  return IsPart;
}

std::vector<UnitRecord> Analyzer::scan(Project &P) {
  Stage S{"scanning"};
  S.Holds = [&](StringRef Value) {
    auto Scan = expectedToOptional(deserialize<ScanResult>(Value, "the cache"));
    return Scan && all_of(Scan->Searches, [&](const HeaderSearch &Search) {
             return Search.Directory == inferIncludeDirectory(P.InferenceFiles,
                                                              Search.Spelling,
                                                              Search.Includer);
           });
  };
  StringMap<std::string> Toolchains;
  for (const Unit &U : P.Units) {
    auto [Toolchain, IsNew] = Toolchains.try_emplace(U.Kit.Root);
    if (IsNew) {
      Unit Plain = U;
      Plain.Command.Parser.clear();
      Toolchain->second = Session().toolchainKey(Plain);
    }
    // Messages hold paths relative to the working directory.
    S.Keys.push_back(join_items('\n', "scan", workingDirectory(),
                                Toolchain->second, U.Kit.Root, U.Kit.version(),
                                U.Spelling, U.File, U.Directory, U.Problem,
                                U.Command.Output, serialize(U.Command)));
  }

  std::vector<UnitRecord> All(P.Units.size());
  std::vector<std::string> Inputs(P.Units.size());
  S.Work = [&](size_t Task, Session &Own) {
    return serialize(Own.scan(P.Units[Task], P.InferenceFiles));
  };
  S.Done = [&](size_t Task, Expected<Answer> Result) {
    Inputs[Task] = Result ? Result->Inputs : "";
    UnitSummary &Outline = All[Task].Scan.Outline;
    if (Error Failure = valueOf<ScanResult>(Result).moveInto(All[Task].Scan)) {
      Outline.File = P.Units[Task].File;
      Outline.Mode = P.Units[Task].Command.Mode;
      Outline.degrade(Status::Failed, toString(std::move(Failure)));
    }
  };
  Scanned += run(S);

  std::vector<bool> IsPart = findIncluded(P, All);
  std::vector<UnitRecord> Records;
  std::vector<Unit> Units = std::exchange(P.Units, {});
  ScanKeys.clear();
  for (auto [Old, U, Record] : enumerate(Units, All)) {
    Record.Index = Records.size();
    if (IsPart[Old])
      continue;
    append_range(U.Command.Parser, Record.Scan.InferredFlags);
    P.Units.push_back(std::move(U));
    ScanKeys.push_back(S.Keys[Old] + Inputs[Old]);
    Records.push_back(std::move(Record));
  }
  for (DeviceLink &Link : P.Build.Links) {
    erase_if(Link.Units, [&](unsigned Old) { return IsPart[Old]; });
    for (unsigned &Member : Link.Units)
      Member = All[Member].Index;
  }
  return Records;
}

void Analyzer::precompile(const Project &P,
                          ArrayRef<const UnitRecord *> Records,
                          StringRef Directory) {
  std::map<std::string, unsigned> Uses;
  std::vector<std::pair<const Unit *, const Target *>> Preludes;
  for (const UnitRecord *Record : Records) {
    auto Count = [&, &U = P.Units[Record->Index]](const Target *For) {
      std::string Key = Session::preludeKey(U, For);
      if (++Uses[Key] != std::max(MinUnitsPerPrelude, Limits.Jobs + 1))
        return;
      Preludes.emplace_back(&U, For);
      sys::RemoveFileOnSignal((Directory + "/" + Key + ".pch").str());
    };
    for (const DevicePass &Pass : Record->Scan.Outline.Passes)
      Count(&Pass.Targets.back());
    if (Record->Scan.HostDiffers)
      Count(nullptr);
  }
  runInWorkers(
      Preludes.size(), Limits,
      [&](size_t Task) {
        Session().precompile(*Preludes[Task].first, Preludes[Task].second,
                             Directory);
        return std::string();
      },
      [](size_t, Expected<std::string> Result) {
        consumeError(Result.takeError());
      });
}

void Analyzer::parse(const Project &P, std::vector<UnitRecord> &Records,
                     ArrayRef<unsigned> Chosen) {
  std::vector<unsigned> Order = Chosen;
  stable_sort(Order, [&](unsigned A, unsigned B) {
    return Records[A].Scan.Weight > Records[B].Scan.Weight;
  });
  Stage S{"parsing"};
  for (unsigned Index : Order)
    S.Keys.push_back((Records[Index].Parameters ? "parameters " : "parse ") +
                     ScanKeys[Index]);

  SmallString<128> Preludes;
  scope_exit Cleanup([&] {
    if (!Preludes.empty())
      consumeError(errorCodeToError(sys::fs::remove_directories(Preludes)));
  });
  S.Prepare = [&](ArrayRef<size_t> Tasks) {
    if (sys::fs::createUniqueDirectory("cmem-tidy", Preludes))
      return Preludes.clear();
    precompile(P,
               map_to_vector(Tasks,
                             [&](size_t Task) -> const UnitRecord * {
                               return &Records[Order[Task]];
                             }),
               Preludes);
  };
  S.Work = [&](size_t Task, Session &Own) {
    const UnitRecord &Record = Records[Order[Task]];
    return serialize(Own.parse(P.Units[Record.Index], Record.Scan,
                               {Record.Parameters, Preludes.str().str()}));
  };
  S.Done = [&](size_t Task, Expected<Answer> Result) {
    UnitRecord &Record = Records[Order[Task]];
    if (Error Failure = valueOf<UnitSummary>(Result).moveInto(
            Record.Parsed.emplace(Record.Scan.Outline)))
      Record.Parsed->degrade(Status::Failed, toString(std::move(Failure)));
  };
  Parsed += run(S);
}

std::vector<UnitSummary> Analyzer::readHostFiles(const Project &P) {
  Project Hosts;
  Mentions Text;
  StringSet<> Taken;
  for (Unit U : P.HostUnits) {
    StringRef Source = Text.textOf(U.File);
    if (!(Source.contains("ToSymbol") || Source.contains("FromSymbol") ||
          Source.contains("GetSymbolAddress")) ||
        !Taken.insert(U.File).second)
      continue;
    U.Kit = P.Units.front().Kit;
    U.Command.Targets = {P.Units.front().Command.Targets.back()};
    U.Command.Mode = {};
    U.Command.Mode.Relocatable = U.Command.Mode.HostOnly = true;
    Hosts.Units.push_back(std::move(U));
  }
  Hosts.InferenceFiles = P.InferenceFiles;
  std::vector<UnitRecord> Records = scan(Hosts);
  std::vector<unsigned> Readable;
  for (UnitRecord &Record : Records) {
    Record.Scan.Outline.Passes.clear();
    Record.Scan.HostDiffers = true;
    if (Record.Scan.Outline.State == Status::Analyzed)
      Readable.push_back(Record.Index);
  }
  parse(Hosts, Records, Readable);
  std::vector<UnitSummary> Files;
  Files.reserve(Records.size());
  for (const UnitRecord &Record : Records)
    Files.push_back(Record.Parsed.value_or(Record.Scan.Outline));
  return Files;
}

void Analyzer::analyzeReads(Codebase &Code) {
  std::vector<ReadJob> Jobs = planReadJobs(Code);
  Stage S{"analysing reads"};
  for (const ReadJob &Job : Jobs)
    S.Keys.push_back("reads " + digest(serialize(Job.parts(Code))));
  // The reads go in by job, not as the workers finish.
  std::vector<std::optional<Expected<std::vector<KernelReads>>>> Results(
      Jobs.size());
  S.Work = [&](size_t Task, Session &) {
    Expected<std::vector<KernelReads>> Reads =
        cmem::analyzeReads(Jobs[Task].parts(Code));
    return Reads ? serialize(*Reads) : "!" + toString(Reads.takeError());
  };
  S.Done = [&](size_t Task, Expected<Answer> Result) {
    if (Result && StringRef(Result->Value).starts_with("!"))
      Results[Task].emplace(makeError(Result->Value.substr(1)));
    else
      Results[Task].emplace(valueOf<std::vector<KernelReads>>(Result));
  };
  run(S);
  for (auto [Job, Result] : zip(Jobs, Results))
    Job.finish(Code, std::move(*Result));
}

void Analyzer::pruneCache(uint64_t MaxBytes) const {
  if (HasWritten)
    Store.prune(MaxBytes);
}

} // namespace cmem
