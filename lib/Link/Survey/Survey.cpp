//===- Survey.cpp - What lies around the units ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Link/Survey.h"
#include "Coverage.h"
#include "Frontend/Host/CudaApi.h"
#include "Frontend/Scan/Qualifiers.h"
#include "IncludeGraph.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Link/Programs.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Overlay.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <map>
#include <set>

using namespace llvm;

namespace cmem {

using File = IncludeGraph::File;
using NameSet = std::set<std::string>;

/// Past this, a checkout is not searched, and `--fix` takes no risk.
constexpr size_t MaxCheckoutFiles = 50'000;

class Survey::Impl {
public:
  explicit Impl(Codebase &Code);

  std::vector<std::string> chooseHostFiles(bool ForAnyUnits);
  void addSurroundings(bool LooksUp);
  void addCheckout();

private:
  /// The files below \p Root that are source, and are no unit's.
  Expected<std::vector<std::string>> listUnread(StringRef Root, size_t Most);
  template <class Visitor> void forEachVariable(Visitor Visit) {
    for (const UnitSummary &U : Code.Units)
      for (const DevicePass &Pass : U.Passes)
        for (const Variable &V :
             concat<const Variable>(Pass.Variables, Pass.Globals))
          if (V.From != Origin::Toolkit &&
              (V.Input == InputKind::Cuda || U.isBuilt()))
            Visit(U, V);
  }
  bool isShareable(const UnitSummary &U, const Variable &V) const {
    return V.Link != Linkage::Local &&
           (U.Mode.Relocatable || !Code.Build.KnowsRdc);
  }
  BitVector users(StringRef Name, const StringSet<> &Analysed) const;
  SmallVector<std::string> importers(StringRef Name, ArrayRef<unsigned> Roots,
                                     const StringSet<> &Analysed) const;
  void addUses(ArrayRef<unsigned> Roots, ArrayRef<const Variable *> Shared,
               ArrayRef<const Variable *> All, bool IsDistant);
  void addLaunches();
  void addLookups();
  void addHazards(ArrayRef<const Variable *> Moving);

  Codebase &Code;
  IncludeGraph Graph;
  /// The sources of the units; of the sound ones; and of those and the host
  /// files that were parsed.
  StringSet<> InUnits, InSoundUnits, Parsed;
  /// The host files that were chosen only for the order of their calls.
  StringSet<> Callers;
  /// The sources of the build that are no sound unit.
  std::vector<unsigned> Near;
  /// The variables that a relocatable unit declares, and none defines.
  NameSet Undefined;
};

Expected<std::vector<std::string>> Survey::Impl::listUnread(StringRef Root,
                                                            size_t Most) {
  std::vector<std::string> Listed = {Root.str()}, Unread;
  if (sys::fs::is_directory(Root))
    if (Error Failure = listFiles(Root, Most).moveInto(Listed))
      return Failure;
  for (const std::string &Path : Listed) {
    if (kindOfFile(Path) > FileKind::Header || InUnits.contains(Path))
      continue;
    Graph.offer(Path);
    if (std::string Real = canonicalPath(Path);
        !InUnits.contains(Real) && isSourceFile(Real))
      Unread.push_back(std::move(Real));
  }
  return Unread;
}

Survey::Impl::Impl(Codebase &Code)
    : Code(Code), Graph(Code.Build.Around.SearchPath) {
  const Surroundings &Around = Code.Build.Around;
  NameSet Others(Around.HostSources.begin(), Around.HostSources.end());
  for (const UnitSummary &U : Code.Units) {
    if (U.isBuilt())
      continue;
    InUnits.insert(U.File);
    std::vector<std::string> Read = U.LibraryHeaders;
    for (const SourceFile &Source : U.Sources)
      Read.push_back(Source.Path);
    InUnits.insert_range(Read);
    if (!U.fault())
      InSoundUnits.insert_range(Read);
    else if (U.Mode.Input == InputKind::Cuda)
      Others.insert(U.File);
  }
  for (StringRef Path : InUnits.keys())
    Graph.offer(Path);

  NameSet Unread;
  std::vector<std::string> Places = Around.Roots;
  copy_if(Around.Covered, std::back_inserter(Places), [&](StringRef Place) {
    return none_of(Around.Roots,
                   [&](StringRef R) { return isWithin(Place, R); });
  });
  for (const std::string &Place : Places) {
    if (auto Found = listUnread(Place, SIZE_MAX))
      Unread.insert(Found->begin(), Found->end());
    else
      addGap(Code.Build.Gaps,
             {Gap::Unread, {Place}, toString(Found.takeError())});
  }
  for (const Gap &G : Code.Build.Gaps) {
    if (G.What == Gap::Excluded)
      Unread.erase(G.Where.File);
    if (G.What == Gap::Unlisted)
      Others.insert(G.Where.File);
  }
  for (std::string &Path : addUncoveredFiles(Code.Build, to_vector(Unread)))
    Others.insert(std::move(Path));
  for (const std::string &Path : Around.LeftOut)
    if (std::string Real = canonicalPath(Path); !InUnits.contains(Real))
      Others.insert(std::move(Real));
  for (const std::string &Path : Others)
    Near.push_back(Graph.add(Path));
  // The directories matter only where the build names no programs.
  for (const std::string &Path : Around.HostSources)
    if (const File &F = Graph.files()[Graph.add(Path)];
        Code.Build.HostLinks.empty() && F.Text.contains(" main") &&
        F.names().Defined.contains("main"))
      Code.Build.Around.Mains.push_back(Path);
}

/// The files that lead to a use of \p Name in text that was not analysed.
BitVector Survey::Impl::users(StringRef Name,
                              const StringSet<> &Analysed) const {
  return Graph.reaching([&](const File &F) {
    return !Analysed.contains(F.Path) && F.Text.contains(Name) &&
           F.names().Used.contains(Name);
  });
}

/// Those of \p Roots that may use another file's \p Name.
SmallVector<std::string>
Survey::Impl::importers(StringRef Name, ArrayRef<unsigned> Roots,
                        const StringSet<> &Analysed) const {
  BitVector Importers = users(Name, Analysed);
  SmallVector<std::string> Paths;
  if (Importers.none())
    return Paths;
  Importers &= Graph.reaching([&](const File &F) {
    return F.Text.contains(Name) && F.names().Declared.contains(Name) &&
           !F.names().Defined.contains(Name);
  });
  for (unsigned Number : Roots)
    if (const File &Root = Graph.files()[Number];
        Importers[Number] && !Root.names().Defined.contains(Name))
      Paths.push_back(Root.Path);
  return Paths;
}

std::vector<std::string> Survey::Impl::chooseHostFiles(bool ForAnyUnits) {
  auto Calls = [](const File &F, bool OnlySymbols) {
    return F.Text.contains("cuda") &&
           any_of(allCudaFunctions(), [&](const CudaFunction &Each) {
             return (Each.takesSymbol() || (Each.launches() && !OnlySymbols)) &&
                    F.Text.contains(Each.Name);
           });
  };
  if (Code.Build.Around.HostSources.empty())
    return {};
  BitVector Chosen =
      Graph.reaching([&](const File &F) { return Calls(F, false); });
  // It may choose the order, the streams or the threads of a function that
  // uploads, or define a variable a second time.
  BitVector Others = Graph.reaching([&](const File &F) {
    if (!F.Text.contains("cudaStream") && !F.Text.contains("thread") &&
        !F.Text.contains("pragma omp") && !F.Text.contains(" main"))
      return false;
    return ForAnyUnits || any_of(Code.Units, [](const UnitSummary &U) {
             return !U.Host.Uploaders.empty();
           });
  });
  if (!ForAnyUnits) {
    BitVector Naming(Others.size());
    for (const UnitSummary &U : Code.Units)
      for (const std::string &Name : U.Host.Uploaders)
        Naming |= users(Name, InSoundUnits);
    Others &= Naming;
  }
  BitVector OnlyCalls = Others;
  NameSet Defining;
  forEachVariable([&](const UnitSummary &U, const Variable &V) {
    if (U.Mode.Relocatable && V.Link == Linkage::Strong && V.Form.IsDefinition)
      Defining.insert(V.Where.File);
  });
  bool AnyRelocatable = any_of(
      Code.Units, [](const UnitSummary &U) { return U.Mode.Relocatable; });
  Others |= Graph.reaching([&](const File &F) {
    return ForAnyUnits ? AnyRelocatable && F.Text.contains("__constant__")
                       : Defining.count(F.Path);
  });
  if (Chosen.any() && !ForAnyUnits) {
    NameSet Wanted;
    forEachVariable([&](const UnitSummary &U, const Variable &V) {
      if (isShareable(U, V))
        Wanted.insert(V.Identifier);
    });
    for (const UnitSummary &U : Code.Units)
      Wanted.insert(U.Wanted.begin(), U.Wanted.end());
    BitVector Naming(Chosen.size());
    for (const std::string &Name : Wanted)
      Naming |= Graph.reaching([&](const File &F) {
        return F.Text.contains(Name) && F.names().Used.contains(Name);
      });
    // A file may name its variable by a string.
    for (unsigned Number : Near)
      if (Calls(Graph.files()[Number], true))
        Naming.set(Number);
    Chosen &= Naming;
  }
  // It may run the host's version of a function that uses a variable.
  for (const UnitSummary &U : Code.Units)
    for (const UseIfCalled &Each : U.Host.UsesIfCalled)
      Chosen |= users(Each.Identifier, InSoundUnits);
  NameSet Paths;
  for (const std::string &Path : Code.Build.Around.HostSources) {
    unsigned Number = Graph.add(Path);
    if (Chosen[Number] || Others[Number])
      Paths.insert(Path);
    if (!Chosen[Number] && OnlyCalls[Number])
      Callers.insert(Path);
  }
  return {Paths.begin(), Paths.end()};
}

void Survey::Impl::addUses(ArrayRef<unsigned> Roots,
                           ArrayRef<const Variable *> Shared,
                           ArrayRef<const Variable *> All, bool IsDistant) {
  std::vector<Gap> &Gaps = Code.Build.Gaps;
  NameSet Names;
  for (const Variable *V : Shared)
    Names.insert(V->Identifier);
  for (const std::string &Name : Names)
    for (const std::string &Path : importers(Name, Roots, Parsed))
      Gaps.push_back({IsDistant ? Gap::DistantUse : Gap::ExternalUse,
                      {Path},
                      displayPath(Path) + " may use it, and was not analysed",
                      "",
                      {Name}});

  std::map<std::string, NameSet> ByFile;
  for (const Variable *V : All)
    ByFile[V->Where.File].insert(V->Identifier);
  for (const auto &[Path, Own] : ByFile) {
    BitVector Includers = Graph.reaching([&, &Path = Path](const File &F) {
      return F.Path == Path ||
             (F.HasComputedInclude && !Parsed.contains(F.Path) &&
              kindOfFile(Path) == FileKind::Header);
    });
    auto Includes = [&, &Path = Path](unsigned Number) {
      return Includers[Number] && Graph.files()[Number].Path != Path;
    };
    const unsigned *First = find_if(Roots, Includes);
    if (First == Roots.end())
      continue;
    Gap Found{IsDistant ? Gap::DistantIncluder : Gap::Includer,
              {Graph.files()[*First].Path},
              "",
              Path};
    for (const std::string &Name : Own) {
      BitVector Users = users(Name, Parsed);
      const unsigned *User =
          find_if(Roots, [&](unsigned N) { return Includes(N) && Users[N]; });
      if (User == Roots.end())
        continue;
      Found.Names.push_back(Name);
      Found.Where.File = Graph.files()[*User].Path;
    }
    Found.Message = displayPath(Found.Where.File) + " may include " +
                    displayPath(Path) + ", and is no analysed unit";
    Gaps.push_back(std::move(Found));
  }
}

void Survey::Impl::addLaunches() {
  // A kernel with no launch is taken to have any shape as it is.
  StringSet<> Launched;
  for (unsigned File : seq(Code.fileCount()))
    for (const Launch &Each : Code.hostOf(File).Launches)
      Launched.insert(Each.Kernel);

  Programs Files(Code);
  for (unsigned Unit : seq<unsigned>(Code.Units.size())) {
    UnitSummary &U = Code.Units[Unit];
    // A file of its program that uses \p Name, and is not among \p Analysed.
    auto FindUser = [&](const std::string &Name, const StringSet<> &Analysed,
                        bool OnlyBuilt) -> std::string {
      for (const std::string &Path : importers(Name, Near, Analysed))
        if (Files.mayMeet(Unit, Path))
          return Path;
      for (auto [Index, Other] : enumerate(Code.Units))
        if (Index != Unit && (Other.isBuilt() || !OnlyBuilt) &&
            binary_search(Other.Imports, Name) &&
            !Files.bind(Index, Unit, Name).Files.empty())
          return Other.File;
      return "";
    };
    // The arguments of a function's own callers were taken for all.
    auto IsImported = [&](const std::string &Name) {
      return !FindUser(Name, InSoundUnits, /*OnlyBuilt=*/false).empty();
    };
    erase_if(U.Host.Launches, [&](const Launch &L) {
      return !L.IfImported.empty() && none_of(L.IfImported, IsImported);
    });

    std::map<std::string, NameSet> Kernels;
    for (const DevicePass &Pass : U.Passes)
      for (const EntryPoint &Entry : Pass.Entries)
        if (Launched.contains(Entry.Symbol) && Entry.IsSliced &&
            Entry.Link != Linkage::Local)
          Kernels[Entry.Identifier].insert(Entry.Symbol);
    for (const auto &[Name, Symbols] : Kernels) {
      std::string Path = FindUser(Name, Parsed, /*OnlyBuilt=*/true);
      if (Path.empty())
        continue;
      for (const std::string &Symbol : Symbols)
        U.Host.Launches.push_back({Symbol, {}, /*IsSupposed=*/true});
      U.Gaps.push_back({Gap::AssumedLaunch,
                        {Path},
                        displayPath(Path) + " launches " + quote(Name) +
                            " with any block shape, since it was not analysed",
                        Name});
    }
  }
}

void Survey::Impl::addLookups() {
  for (StringRef Path : InUnits.keys())
    Graph.add(Path);
  Gap Found{Gap::Lookup, {}, "the driver API may look it up by its name"};
  NameSet Done;
  forEachVariable([&](const UnitSummary &, const Variable &V) {
    if (Done.insert(V.Symbol).second &&
        any_of(Graph.files(), [&](const File &F) {
          return F.Text.contains('"' + V.Identifier + '"') ||
                 F.Text.contains(':' + V.Identifier + '"') ||
                 F.Text.contains('"' + V.Symbol + '"');
        }))
      Found.Names.push_back(V.Identifier);
  });
  Code.Build.Gaps.push_back(std::move(Found));
}

void Survey::Impl::addSurroundings(bool LooksUp) {
  // What such a file would have decided becomes a gap where it matters.
  erase_if(Code.HostFiles, [&](const HostFileSummary &Host) {
    return Host.fault() && Callers.contains(Host.File);
  });
  Parsed = InSoundUnits;
  for (const HostFileSummary &Host : Code.HostFiles)
    if (!Host.fault())
      for (const SourceFile &Source : Host.Sources)
        Parsed.insert(Source.Path);

  std::vector<const Variable *> Shared, All;
  NameSet SharedNames;
  forEachVariable([&](const UnitSummary &U, const Variable &V) {
    All.push_back(&V);
    if (isShareable(U, V) && SharedNames.insert(V.Identifier).second)
      Shared.push_back(&V);
  });
  addUses(Near, Shared, All, /*IsDistant=*/false);
  // What a broken file would have included may declare any name that it uses.
  for (const HostFileSummary &Host : Code.HostFiles) {
    if (Parsed.contains(Host.File))
      continue;
    unsigned Number = Graph.add(Host.File);
    Gap Found{Gap::ExternalUse,
              {Host.File},
              displayPath(Host.File) + " may use it, and was not analysed"};
    copy_if(SharedNames, std::back_inserter(Found.Names),
            [&](StringRef Name) { return users(Name, Parsed).test(Number); });
    if (!Found.Names.empty())
      Code.Build.Gaps.push_back(std::move(Found));
  }
  addLaunches();
  if (LooksUp || any_of(Graph.files(), [](const File &F) {
        return F.Text.contains("GetGlobal");
      }))
    addLookups();

  // A unit may declare another's variable without the keyword.
  for (UnitSummary &U : Code.Units) {
    Gap Found{Gap::ExternalUse,
              {U.File},
              displayPath(U.File) +
                  (U.isBuilt() ? " uses it, and is built code"
                               : " declares it without __constant__")};
    for (const std::string &Name : U.Imports)
      if (SharedNames.count(Name) &&
          none_of(U.Passes, [&](const DevicePass &Pass) {
            return any_of(
                concat<const Variable>(Pass.Variables, Pass.Globals),
                [&](const Variable &V) { return V.Identifier == Name; });
          }))
        Found.Names.push_back(Name);
    if (!Found.Names.empty())
      U.Gaps.push_back(std::move(Found));
  }
}

/// Declarations and macros that a changed qualifier would disagree with.
void Survey::Impl::addHazards(ArrayRef<const Variable *> Moving) {
  for (const File &F : Graph.files()) {
    if (InSoundUnits.contains(F.Path))
      continue;
    for (Qualifier &Q : findQualifiers(F.Text))
      if (Q.IsExtern || any_of(Q.Names, [&](const std::string &Name) {
            return Undefined.count(Name);
          }))
        Code.Build.Gaps.push_back(
            {Gap::Redeclared,
             {F.Path},
             displayPath(F.Path) +
                 " may declare it, and is in no analysed unit",
             "",
             std::move(Q.Names)});
  }
  NameSet Macros;
  for (const Variable *V : Moving)
    for (const Declaration &D : V->Declarations)
      Macros.insert(D.Macros.begin(), D.Macros.end());
  for (const std::string &Name : Macros)
    for (const File &F : Graph.files())
      if (!InSoundUnits.contains(F.Path) && F.Text.contains(Name) &&
          F.names().Used.contains(Name))
        Code.Build.Gaps.push_back({Gap::Redeclared,
                                   {F.Path},
                                   displayPath(F.Path) + " uses " + Name +
                                       " too, and is in no analysed unit",
                                   "",
                                   {Name}});

  BitVector Apart = Graph.reaching(
      [](const File &F) { return definesQualifiersApart(F.Text); });
  for (const std::string &Path : Code.Build.Around.MacroSources)
    Apart.set(Graph.add(Path));
  NameSet Headers;
  for (const Variable *V : Moving)
    for (const Declaration &D : V->Declarations)
      Headers.insert(
          {D.Name.File, D.Macros.empty() ? D.Name.File : D.Keyword.File});
  for (const std::string &Path : Apart.any() ? Headers : NameSet()) {
    BitVector Both =
        Graph.reaching([&](const File &F) { return F.Path == Path; });
    Both &= Apart;
    if (Both.any())
      Code.Build.Gaps.push_back(
          {Gap::QualifierMacro,
           {Graph.files()[Both.find_first()].Path},
           displayPath(Graph.files()[Both.find_first()].Path) +
               " has a macro for __constant__, and not the same for __device__",
           Path});
  }
}

void Survey::Impl::addCheckout() {
  std::set<std::string> Divergent, Roots;
  for (const Read &R : Code.Reads)
    if (R.Result == Verdict::Divergent && !R.IsParameter)
      Divergent.insert(R.Symbol);
  forEachVariable([&](const UnitSummary &U, const Variable &V) {
    if (U.Mode.Relocatable && !V.Form.IsDefinition)
      Undefined.insert(V.Identifier);
  });
  forEachVariable([&](const UnitSummary &, const Variable &V) {
    if (V.Form.IsDefinition && V.Link != Linkage::Local)
      Undefined.erase(V.Identifier);
  });
  std::vector<const Variable *> Shared, Moving;
  forEachVariable([&](const UnitSummary &U, const Variable &V) {
    bool MayGetConst = V.Form.IsInitialized && !V.Hazards.ForbidsConst;
    if (!V.isUsers() ||
        !(Divergent.count(V.Symbol) || Undefined.count(V.Identifier)) ||
        !(isShareable(U, V) || MayGetConst || V.Where.File != U.File ||
          V.Declarations.size() > 1 ||
          any_of(V.Declarations,
                 [](const Declaration &D) { return !D.Macros.empty(); })))
      return;
    Moving.push_back(&V);
    if (isShareable(U, V))
      Shared.push_back(&V);
    Roots.insert(projectRootOf(sys::path::parent_path(V.Where.File)));
  });

  NameSet Unread;
  for (const std::string &Root : Roots) {
    if (auto Found = listUnread(Root, MaxCheckoutFiles))
      Unread.insert(Found->begin(), Found->end());
    else
      Code.Build.Gaps.push_back(
          {Gap::DistantIncluder, {Root}, toString(Found.takeError()), ""});
  }
  std::vector<unsigned> Distant;
  for (const std::string &Path : Unread)
    Distant.push_back(Graph.add(Path));
  addUses(Distant, Shared, Moving, /*IsDistant=*/true);
  if (!Moving.empty())
    addHazards(Moving);
}

Survey::Survey(Codebase &Code) : Self(std::make_unique<Impl>(Code)) {}
Survey::~Survey() = default;

std::vector<std::string> Survey::chooseHostFiles(bool ForAnyUnits) {
  return Self->chooseHostFiles(ForAnyUnits);
}

void Survey::addSurroundings(bool LooksUp) { Self->addSurroundings(LooksUp); }

void Survey::addCheckout() { Self->addCheckout(); }

} // namespace cmem
