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
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

using namespace clang::tidy;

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

/// A project's list for other checks must not turn these off, or make them
/// errors.
static void dropForeignLists(ClangTidyOptions &Options) {
  for (std::optional<std::string> *List :
       {&Options.Checks, &Options.WarningsAsErrors})
    if (*List &&
        llvm::none_of(GlobList(**List).getItems(), [](const auto &Glob) {
          return Glob.Text.starts_with("cmem-");
        }))
      List->reset();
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
                   parseConfig(File.getBuffer(),
                               quote(displayPath(File.getBufferIdentifier())))
                       .moveInto(Options))
             Problem = toString(std::move(Failure));
           dropForeignLists(Options);
           return Options;
         }}};
  }

  ClangTidyOptions merged(StringRef File) {
    ClangTidyOptions Result;
    Result.Checks = "cmem-*";
    for (const CheckInfo &Check : allChecks())
      if (!Check.IsDefault)
        *Result.Checks += (",-" + Check.Name).str();
    Result.HeaderFilterRegex = ".*";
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
            parseConfig((*Text)->getBuffer(), quote(Request.ConfigFile))
                .moveInto(Files->Given))
      return Failure;
    dropForeignLists(*Files->Given);
  }

  ClangTidyOptions &Flags = Files->FromFlags;
  Flags.Checks = Request.Checks;
  Flags.WarningsAsErrors = Request.WarningsAsErrors;
  Flags.HeaderFilterRegex = Request.HeaderFilter;
  Flags.ExcludeHeaderFilterRegex = Request.ExcludeHeaderFilter;
  Flags.ExtraArgs = Request.ExtraArgs;
  Flags.ExtraArgsBefore = Request.ExtraArgsBefore;
  if (Request.MaxTotal) {
    Flags.CheckOptions["cmem-total.MaxTotal"] =
        StringRef(std::to_string(*Request.MaxTotal));
    Flags.Checks =
        Request.Checks ? *Request.Checks + ",cmem-total" : "cmem-total";
  }
  return Settings(std::move(Files));
}

static Error selectChecks(StringRef Globs, llvm::StringSet<> &Selected) {
  GlobList List(Globs);
  for (const auto &Glob : List.getItems())
    if (Glob.Text.starts_with("cmem-") &&
        llvm::none_of(allChecks(), [&](const CheckInfo &C) {
          return Glob.Regex.match(C.Name);
        }))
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
  if (Error Failure =
          selectChecks(Merged.WarningsAsErrors.value_or(""), Result.AsErrors))
    return Failure;
  for (const auto &Option : Merged.CheckOptions)
    if (Error Failure = Result.Options.set(Option.first(), Option.second.Value))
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
