//===- Settings.cpp - .clang-tidy files and their flags -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Driver/Settings.h"
#include "clang-tidy/ClangTidyOptions.h"
#include "clang-tidy/GlobList.h"
#include "cmem/Checks/Checks.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLTraits.h"

using namespace clang::tidy;

namespace {
/// All that counts in a file that is about other checks.
struct ForeignSettings {
  ClangTidyOptions Options;
};
} // namespace

template <> struct llvm::yaml::MappingTraits<ForeignSettings> {
  static void mapping(IO &Yaml, ForeignSettings &Settings) {
    Yaml.mapOptional("ExtraArgs", Settings.Options.ExtraArgs);
    Yaml.mapOptional("ExtraArgsBefore", Settings.Options.ExtraArgsBefore);
    Yaml.mapOptional("RemovedArgs", Settings.Options.RemovedArgs);
  }
};

namespace cmem {

static Expected<ClangTidyOptions> parseConfig(StringRef Text, StringRef Name) {
  std::string Problem;
  auto Parsed = parseConfigurationWithDiags(
      {Text, Name}, [&](const llvm::SMDiagnostic &D) {
        if (D.getKind() == llvm::SourceMgr::DK_Error && Problem.empty())
          Problem = "line " + std::to_string(D.getLineNo()) + ": " +
                    D.getMessage().str();
      });
  if (!Parsed)
    return makeError("cannot read the settings in " + Name + ": " +
                     (Problem.empty() ? Parsed.getError().message() : Problem));
  return *Parsed;
}

static bool isOwnGlob(StringRef Glob) { return Glob.starts_with(CheckPrefix); }

static bool namesOwnCheck(const std::optional<std::string> &List) {
  return List && llvm::any_of(GlobList(*List).getItems(), [](const auto &Glob) {
           return isOwnGlob(Glob.Text);
         });
}

static bool matchesAnyCheck(const llvm::Regex &Glob) {
  return llvm::any_of(allChecks(),
                      [&](const CheckInfo &C) { return Glob.match(C.Name); });
}

class Settings::Provider : public FileOptionsProvider {
public:
  explicit Provider(ClangTidyGlobalOptions Global)
      : FileOptionsProvider(std::move(Global), {}, {}) {
    // clang-tidy would print the error and go on without the file.
    ConfigHandlers = {
        {".clang-tidy", [this](llvm::MemoryBufferRef File) -> ClangTidyOptions {
           ClangTidyOptions Options;
           if (Error Failure =
                   readFile(File.getBuffer(),
                            quote(displayPath(File.getBufferIdentifier())))
                       .moveInto(Options))
             Problem = toString(std::move(Failure));
           return Options;
         }}};
  }

  /// Other tools' globs are at home in a file, so there only a near miss
  /// counts.
  void checkGlobs(const std::optional<std::string> &List, const Twine &Where,
                  bool IsShared) {
    if (!List)
      return;
    GlobList Globs(*List);
    for (const auto &Glob : Globs.getItems()) {
      StringRef Start = Glob.Text.ltrim("'\"").take_front(4);
      if (!Glob.Text.empty() && !isOwnGlob(Glob.Text) &&
          !matchesAnyCheck(Glob.Regex) &&
          (!IsShared || Start.edit_distance_insensitive("cmem") <= 1))
        Warnings.push_back(
            ("the glob " + Glob.Text + " in " + Where + " matches no check")
                .str());
    }
  }

  /// A project's settings for other checks must not turn these off, make them
  /// errors, hide their findings or stop the run.
  Expected<ClangTidyOptions> readFile(StringRef Text, const std::string &Name) {
    Expected<ClangTidyOptions> Parsed = parseConfig(Text, Name);
    if (Parsed) {
      // Beside Checks that name these, '*' means them too.
      bool TurnsOn = namesOwnCheck(Parsed->Checks);
      for (auto *List : {&Parsed->Checks, &Parsed->WarningsAsErrors}) {
        checkGlobs(*List, Name, /*IsShared=*/true);
        if (!TurnsOn && !namesOwnCheck(*List))
          List->reset();
      }
      if (Parsed->Checks || Parsed->WarningsAsErrors ||
          llvm::any_of(Parsed->CheckOptions.keys(), [](StringRef Key) {
            return isOwnGlob(Key) || llvm::is_contained(allOptionKeys(), Key);
          }))
        return Parsed;
    } else if (Text.contains(CheckPrefix)) {
      return Parsed;
    }
    consumeError(Parsed.takeError());

    ForeignSettings Foreign;
    llvm::yaml::Input Yaml(Text, nullptr,
                           [](const llvm::SMDiagnostic &, void *) {});
    Yaml.setAllowUnknownKeys(true);
    Yaml >> Foreign;
    if (Yaml.error()) {
      Warnings.push_back(Name + " cannot be read, and is ignored");
      Foreign = {};
    }
    Foreign.Options.InheritParentConfig = true;
    return Foreign.Options;
  }

  ClangTidyOptions merged(StringRef File) {
    ClangTidyOptions Result;
    Result.Checks = CheckPrefix.str() + "*";
    for (const CheckInfo &Check : allChecks())
      if (!Check.isDefault())
        *Result.Checks += (",-" + Check.Name).str();
    Result.HeaderFilterRegex = ".*";
    // clang-tidy reads nothing above a folder that is gone, or not yet made.
    while (!llvm::sys::fs::exists(llvm::sys::path::parent_path(File)) &&
           llvm::sys::path::has_parent_path(File))
      File = llvm::sys::path::parent_path(File);
    unsigned Order = 0;
    if (!Given || Given->InheritParentConfig.value_or(false))
      Result.mergeWith(getOptions(File), ++Order);
    if (Given)
      Result.mergeWith(*Given, ++Order);
    return Result.merge(FromFlags, ++Order);
  }

  std::optional<ClangTidyOptions> Given;
  ClangTidyOptions FromFlags;
  std::string Problem;
  std::vector<std::string> Warnings;
};

Settings::Settings(std::unique_ptr<Provider> Files) : Files(std::move(Files)) {}
Settings::Settings(Settings &&) = default;
Settings::~Settings() = default;

Expected<Settings> Settings::create(const SettingsRequest &Request) {
  ClangTidyGlobalOptions Global;
  if (!Request.LineFilter.empty() &&
      parseLineFilter(Request.LineFilter, Global))
    return makeError(
        R"(--line-filter must look like [{"name":"a.cu","lines":[[1,9]]}])");
  auto Files = std::make_unique<Provider>(Global);
  if (!Request.Config.empty() && !Request.ConfigFile.empty())
    return makeError("give --config or --config-file, not both");
  if (!Request.Config.empty())
    if (Error Failure =
            parseConfig(Request.Config, "--config").moveInto(Files->Given))
      return Failure;
  if (!Request.ConfigFile.empty()) {
    auto Text = readFile(Request.ConfigFile);
    if (!Text)
      return Text.takeError();
    if (Error Failure =
            Files->readFile((*Text)->getBuffer(), quote(Request.ConfigFile))
                .moveInto(Files->Given))
      return Failure;
    // It stands in place of the .clang-tidy files, unless it says otherwise.
    if (!(*Text)->getBuffer().contains("InheritParentConfig"))
      Files->Given->InheritParentConfig = false;
  }

  ClangTidyOptions &Flags = Files->FromFlags;
  Flags.Checks = Request.Checks;
  Flags.WarningsAsErrors = Request.WarningsAsErrors;
  Flags.HeaderFilterRegex = Request.HeaderFilter;
  Flags.ExcludeHeaderFilterRegex = Request.ExcludeHeaderFilter;
  Flags.ExtraArgs = Request.ExtraArgs;
  Flags.ExtraArgsBefore = Request.ExtraArgsBefore;
  Files->checkGlobs(Request.Checks, "--checks", /*IsShared=*/false);
  Files->checkGlobs(Request.WarningsAsErrors, "--warnings-as-errors",
                    /*IsShared=*/false);
  if (!Request.Config.empty())
    for (const auto &List :
         {Files->Given->Checks, Files->Given->WarningsAsErrors})
      Files->checkGlobs(List, "--config", /*IsShared=*/true);
  if (Request.MaxTotal) {
    auto [Check, Key] = keyOf(&CheckOptions::MaxTotal);
    Flags.CheckOptions[Key] = StringRef(std::to_string(*Request.MaxTotal));
    Flags.Checks = (Request.Checks ? *Request.Checks + "," : "") + Check.str();
  }
  if (Request.IsStrict)
    Flags.CheckOptions["Strict"] = StringRef("true");
  return Settings(std::move(Files));
}

static Error selectChecks(StringRef Globs, llvm::StringSet<> &Selected) {
  GlobList List(Globs);
  for (const auto &Glob : List.getItems())
    if (isOwnGlob(Glob.Text) && !matchesAnyCheck(Glob.Regex))
      return makeError("unknown check " + quote(Glob.Text) +
                       "; --list-checks --checks='cmem-*' shows them all");
  for (const CheckInfo &Check : allChecks())
    if (List.contains(Check.Name))
      Selected.insert(Check.Name);
  return Error::success();
}

static Expected<FileSettings> interpret(ClangTidyOptions Merged) {
  FileSettings Result;
  if (Error Failure = selectChecks(*Merged.Checks, Result.Options.Enabled))
    return Failure;
  if (Error Failure = selectChecks(Merged.WarningsAsErrors.value_or(""),
                                   Result.Options.AsErrors))
    return Failure;
  // A general option has several keys, and the nearest file's wins.
  auto Given = llvm::to_vector(llvm::make_pointer_range(Merged.CheckOptions));
  llvm::sort(Given, [](auto *A, auto *B) {
    return std::pair(A->second.Priority, A->first()) <
           std::pair(B->second.Priority, B->first());
  });
  for (const auto *Option : Given)
    if (Error Failure =
            Result.Options.set(Option->first(), Option->second.Value))
      return Failure;
  Result.HeaderFilter = *Merged.HeaderFilterRegex;
  Result.ExcludeHeaderFilter = Merged.ExcludeHeaderFilterRegex.value_or("");
  for (const std::string &Pattern :
       {Result.HeaderFilter, Result.ExcludeHeaderFilter})
    if (std::string Why; !Pattern.empty() && !llvm::Regex(Pattern).isValid(Why))
      return makeError("the header filter " + quote(Pattern) +
                       " is not a regular expression: " + Why);
  Result.ExtraArgs = *Merged.ExtraArgs;
  Result.ExtraArgsBefore = *Merged.ExtraArgsBefore;
  Result.RemovedArgs = Merged.RemovedArgs.value_or(std::vector<std::string>());

  for (StringRef Check : Result.Options.Enabled.keys())
    for (const auto &[Key, Value] : Result.Options.valuesOf(Check))
      Merged.CheckOptions[Key] = StringRef(Value);
  Result.Text = configurationAsText(Merged);
  return Result;
}

Expected<const FileSettings &> Settings::forFile(StringRef File) {
  StringRef Directory = llvm::sys::path::parent_path(File);
  if (auto Known = ByDirectory.find(Directory); Known != ByDirectory.end())
    return Known->second;
  ClangTidyOptions Merged = Files->merged(File);
  if (!Files->Problem.empty())
    return makeError(Files->Problem);
  Expected<FileSettings> Result = interpret(std::move(Merged));
  if (!Result)
    return Result.takeError();
  return ByDirectory[Directory] = std::move(*Result);
}

std::vector<std::string> Settings::takeWarnings() {
  auto MakesErrors = [](const auto &Directory) {
    const CheckOptions &Options = Directory.second.Options;
    return Options.AsErrors.empty() ||
           llvm::any_of(Options.AsErrors.keys(), [&](StringRef Check) {
             return Options.Enabled.contains(Check);
           });
  };
  if (!ByDirectory.empty() && llvm::none_of(ByDirectory, MakesErrors))
    Files->Warnings.emplace_back(
        "--warnings-as-errors matches only checks that are off");
  return std::exchange(Files->Warnings, {});
}

bool Settings::hasLineFilter() const {
  return !Files->getGlobalOptions().LineFilter.empty();
}

bool Settings::passesFilters(const Finding &F, const FileSettings &Own,
                             const Codebase &Code) const {
  std::vector<Note> Places = F.allNotes();
  Places.push_back({F.Where});
  return llvm::any_of(
             Places,
             [&](const Note &N) { return passesLineFilter(N.Where); }) &&
         llvm::any_of(Places, [&](const Note &N) {
           return Own.showsHeader(N.Where.File) ||
                  llvm::any_of(F.Units, [&](unsigned Unit) {
                    return Code.Units[Unit].File == N.Where.File;
                  });
         });
}

bool Settings::passesLineFilter(const Location &Where) const {
  const std::vector<FileFilter> &Filters = Files->getGlobalOptions().LineFilter;
  for (const FileFilter &Filter : Filters)
    if (StringRef(Where.File).ends_with(Filter.Name))
      return Filter.LineRanges.empty() ||
             llvm::any_of(Filter.LineRanges, [&](auto Range) {
               return Range.first <= Where.Line && Where.Line <= Range.second;
             });
  return Filters.empty();
}

bool FileSettings::showsHeader(StringRef Path) const {
  auto Matches = [&](StringRef Pattern) {
    return !Pattern.empty() && (llvm::Regex(Pattern).match(Path) ||
                                llvm::Regex(Pattern).match(displayPath(Path)));
  };
  return Matches(HeaderFilter) && !Matches(ExcludeHeaderFilter);
}

void FileSettings::adjust(std::vector<std::string> &Arguments) const {
  llvm::erase_if(Arguments, [&](const std::string &A) {
    return llvm::is_contained(RemovedArgs, A);
  });
  Arguments.insert(Arguments.begin(), ExtraArgsBefore.begin(),
                   ExtraArgsBefore.end());
  llvm::append_range(Arguments, ExtraArgs);
}

} // namespace cmem
