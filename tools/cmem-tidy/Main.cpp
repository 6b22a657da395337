//===- Main.cpp - The command line ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Usage.h"
#include "cmem/Checks/Checks.h"
#include "cmem/Config.h"
#include "cmem/Driver/Run.h"
#include "cmem/Support/Wording.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/WithColor.h"
#include <chrono>
#include <csignal>

using namespace cmem;
namespace cl = llvm::cl;

static cl::OptionCategory Input("Input"), Checking("Checks"), Output("Output"),
    Gate("Merge gate"), Speed("Speed");

namespace {

/// An option of this tool, as opposed to those that LLVM's library registers.
template <class Base> struct Option : Base {
  template <class... Modifiers>
  Option(StringRef Name, cl::OptionCategory &Category, StringRef Value,
         StringRef Help, const Modifiers &...More)
      : Base(Name, cl::cat(Category), cl::value_desc(Value), cl::desc(Help),
             More...) {}

  auto given() const {
    return this->getNumOccurrences() ? std::optional(this->getValue())
                                     : std::nullopt;
  }
};
using Text = Option<cl::opt<std::string>>;
using Number = Option<cl::opt<uint64_t>>;
using Switch = Option<cl::opt<bool>>;

struct List : cl::list<std::string> {
  List(StringRef Name, cl::OptionCategory &Category, StringRef Value,
       StringRef Help)
      : list(Name, cl::cat(Category), cl::value_desc(Value), cl::desc(Help)) {}
};

} // namespace

static cl::list<std::string> Paths(cl::Positional, cl::cat(Input),
                                   cl::desc("[path...] [-- compiler flags]"));
static Text Database("p", Input, "dir",
                     "The build directory, or its compile_commands.json");
static Text
    BuildLog("build-log", Input, "file",
             "Take the commands from a build's output; - is standard input");
static List Excluded("exclude", Input, "glob",
                     "Leave out the translation units that match");
static List ExtraArgs("extra-arg", Input, "flag",
                      "Append a flag to each command");
static List ExtraArgsBefore("extra-arg-before", Input, "flag",
                            "Prepend a flag to each command");
static List Links("link", Input, "name=glob,...",
                  "Say which -rdc units share a device link");
static Text CudaPath("cuda-path", Input, "dir", "The CUDA toolkit");
static List Profiles("profile", Input, "file",
                     "Rank reads by the CSV of 'ncu --csv'");
static Switch Separate("separate", Input, "",
                       "Each named OpenCL file is a program of its own");
static Switch
    Verify("verify", Input, "",
           "Compare each bank with the objects that the build has made");
static Switch Merge("merge", Input, "",
                    "The paths are summaries, or directories of them");

static Text Checks("checks", Checking, "globs",
                   "Checks to add, or with '-' to remove");
static Text AsErrors("warnings-as-errors", Checking, "globs",
                     "Checks whose warnings fail the run");
static Text Config("config", Checking, "yaml",
                   "Settings in place of .clang-tidy files");
static Text ConfigFile("config-file", Checking, "file",
                       "The same, from a file");
static Text HeaderFilter("header-filter", Checking, "regex",
                         "Show findings only in these headers");
static Text ExcludeHeaderFilter("exclude-header-filter", Checking, "regex",
                                "Hide findings in these headers");
static Text LineFilter("line-filter", Checking, "json",
                       "Show findings only on these lines");
static Switch ListChecks("list-checks", Checking, "",
                         "List the enabled checks and exit");
static Switch DumpConfig("dump-config", Checking, "",
                         "Print the settings and exit");

static Text FormatName("format", Output, "name",
                       "text, json, sarif, github, gitlab, markdown or html",
                       cl::init("text"));
static Text OutputFile("o", Output, "file", "Write the report here",
                       cl::init("-"));
static List Reports("report", Output, "format=file", "Write a further report");
static Switch Quiet("quiet", Output, "",
                    "Show every finding, and nothing else");
static Switch
    Verbose("verbose", Output, "",
            "Show every finding and variable, and each kernel's footprint");
static Switch UseColor("use-color", Output, "",
                       "Use colours; the default on a terminal");
static Switch Fixes("fix", Output, "",
                    "Rewrite the source where a finding has a fix");
static Switch Diff("diff", Output, "",
                   "Print those edits as a diff, and change nothing");
static Text
    Explain("explain", Output, "name",
            "Show a variable's reads, their causes, and each cure as code");
static Text ExportFixes("export-fixes", Output, "file",
                        "Write those edits as YAML");
static Text WriteSummary("write-summary", Output, "file",
                         "Write a summary for --merge, and no report");
static Text WriteClangDatabase(
    "write-clang-database", Output, "dir",
    "Translate the commands for clang-tidy and clangd, and exit");

static Text Baseline("baseline", Gate, "file",
                     "Hide the findings that this file records");
static Text Since("since", Gate, "revision",
                  "Hide the findings that this git revision has");
static Text WriteBaseline("write-baseline", Gate, "file",
                          "Record today's findings, sizes and gaps");
static Switch Strict("strict", Gate, "",
                     "Fail for anything that was not seen, decided or known");
static Number MaxGrowth("max-growth", Gate, "bytes",
                        "Fail if a bank has grown by more since the baseline");
static Number MaxTotal("max-total", Gate, "bytes",
                       "Fail if all translation units together hold more");
static Switch
    AllowIncomplete("allow-incomplete", Gate, "",
                    "Do not fail for a unit that was not fully analysed");

static Option<cl::opt<unsigned>>
    Jobs("j", Speed, "n", "Translation units at a time (default: all cores)",
         cl::Prefix);
static Text Shard("shard", Speed, "i/n", "Summarise one share of the units");
static Text CacheDirectory("cache-dir", Speed, "dir",
                           "The cache (default: ~/.cache/cmem-tidy)");
static Option<cl::opt<unsigned>>
    CacheSize("cache-size", Speed, "megabytes",
              "The most that it keeps (default: 512)", cl::init(512));
static Switch NoCache("no-cache", Speed, "", "Neither read nor write it");
static Switch Only("only", Speed, "",
                   "With -p, analyse just the paths and their device links");
static Switch ParseAll("parse-all", Speed, "",
                       "Parse even the units and bodies that cannot matter");
static Option<cl::opt<unsigned>>
    Timeout("timeout", Speed, "seconds",
            "Give up on a unit after this long (default: 600)", cl::init(600));

static Option<cl::opt<unsigned>> ProgressInterval(
    "progress-interval", Speed, "seconds",
    "The least time between lines of progress in a log (default: 15)",
    cl::init(15));

constexpr StringRef Overview =
    R"(checks CUDA constant memory: does it fit, and is it slow?

  cmem-tidy -p build [path...]        the CUDA units of a compile_commands.json
  cmem-tidy src/ a.cu -- -Iinc -DN=4  files and directories, with nvcc's flags
  cmem-tidy src/                      finds a database, or infers include paths
  make -Bn | cmem-tidy --build-log -  the commands of a Makefile
  cmem-tidy libfoo.so                 built code; also OpenCL C and NVPTX IR

Exit status: 0 no error; 1 an error; 2 wrong usage, or code was not analysed.
)";

static void printVersion(raw_ostream &Out) {
  Out << "cmem-tidy " << config::Version << "\nLLVM " << LLVM_VERSION_STRING
      << "\n";
  std::vector<Gap> Gaps;
  if (Expected<Toolkit> Kit = findToolkit(CudaPath, {}, "", Gaps))
    Out << "CUDA toolkit " << Kit->version() << " in " << Kit->Root << "\n";
  else
    Out << "CUDA toolkit: " << toString(Kit.takeError()) << "\n";
}

static Error readOutputs(Invocation &Request) {
  std::vector<std::pair<StringRef, StringRef>> Wanted = {
      {FormatName, OutputFile}};
  for (StringRef Report : Reports)
    Wanted.push_back(Report.split('='));
  for (auto [Name, Path] : Wanted) {
    const Format *Found =
        llvm::find_if(allFormats(), [Name = Name](const Format &F) {
          return F.Name == Name;
        });
    if (Found == allFormats().end())
      return makeError("unknown format " + quote(Name) + "; the formats are " +
                       listed(llvm::map_to_vector(
                                  allFormats(),
                                  [](const Format &F) { return F.Name.str(); }),
                              allFormats().size()));
    if (Path.empty())
      return makeError("the " + Name +
                       " report needs a file: -o FILE, or --report " + Name +
                       "=FILE");
    Request.Outputs.emplace_back(Found, Path);
  }
  return Error::success();
}

static void showProgress(StringRef Stage, size_t Done, size_t Total) {
  llvm::errs() << "\r\033[K";
  if (Done < Total)
    llvm::errs() << Stage << " " << Done << "/" << Total;
}

/// A log keeps every line, and a CI service kills a job that is long silent.
static void logProgress(StringRef Stage, size_t Done, size_t Total) {
  using Clock = std::chrono::steady_clock;
  static Clock::time_point Last = Clock::now();
  if (Clock::now() - Last < std::chrono::seconds(ProgressInterval))
    return;
  Last = Clock::now();
  llvm::errs() << "cmem-tidy: " << Stage << " " << Done << "/" << Total << "\n";
}

static Expected<Invocation>
readInvocation(std::optional<std::vector<std::string>> CompilerFlags) {
  Invocation Request;
  Request.Input = {Database, Paths, std::move(CompilerFlags), Excluded,
                   CudaPath};
  Request.Configuration = {Checks.given(),
                           AsErrors.given(),
                           HeaderFilter.given(),
                           ExcludeHeaderFilter.given(),
                           Config,
                           ConfigFile,
                           LineFilter,
                           ExtraArgs,
                           ExtraArgsBefore,
                           MaxTotal.given(),
                           Strict};
  Request.Links = Links;
  Request.Profiles = Profiles;
  Request.Limits = {Jobs ? Jobs
                         : llvm::hardware_concurrency().compute_thread_count(),
                    Timeout};
  if (llvm::SmallString<128> Home; !NoCache && CacheDirectory.empty() &&
                                   llvm::sys::path::cache_directory(Home))
    Request.CacheDirectory = (Home + "/cmem-tidy").str();
  if ((Request.CacheIsNamed = !NoCache && !CacheDirectory.empty()))
    Request.CacheDirectory = CacheDirectory;
  Request.CacheBytes = std::max<uint64_t>(uint64_t(CacheSize) << 20, 1);
  Request.ParsesAll = ParseAll;
  Request.Only = Only;
  Request.Verifies = Verify;
  Request.Input.SeparatesPrograms = Separate;
  Request.Input.BuildLog = BuildLog;
  Request.Merges = Merge;
  if (auto [Index, Count] = StringRef(Shard).split('/');
      !Shard.empty() && (Index.getAsInteger(10, Request.Shard) ||
                         Count.getAsInteger(10, Request.Shards)))
    Request.Shards = 0;
  Request.WriteSummary = WriteSummary;
  Request.WriteClangDatabase = WriteClangDatabase;
  Request.Baseline = Baseline;
  Request.Since = Since;
  Request.WriteBaseline = WriteBaseline;
  Request.MaxGrowth = MaxGrowth.given();
  Request.AllowsIncomplete = AllowIncomplete;
  Request.Verbosity = Quiet     ? Detail::Quiet
                      : Verbose ? Detail::Verbose
                                : Detail::Normal;
  Request.ColorsFiles = UseColor;
  Request.ColorsOutput = UseColor.given().value_or(
      llvm::outs().has_colors() && !llvm::sys::Process::GetEnv("NO_COLOR"));
  if (!Quiet)
    Request.Progress = llvm::sys::Process::StandardErrIsDisplayed()
                           ? showProgress
                           : logProgress;
  Request.Fixes = Fixes;
  Request.ShowsDiff = Diff;
  Request.Explained = Explain;
  Request.ExportFixes = ExportFixes;
  if (Error Failure =
          llvm::joinErrors(readOutputs(Request), checkCombination(Request)))
    return Failure;
  return Request;
}

static void print(const Message &Line) {
  raw_ostream &Out = llvm::errs();
  (Line.What == Message::Failure   ? llvm::WithColor::error(Out, "cmem-tidy")
   : Line.What == Message::Warning ? llvm::WithColor::warning(Out, "cmem-tidy")
   : Line.What == Message::Note    ? llvm::WithColor::note(Out, "cmem-tidy")
                                   : Out << "cmem-tidy: ")
      << Line.Text << "\n";
}

static Expected<RunResult>
execute(std::optional<std::vector<std::string>> CompilerFlags) {
  Expected<Invocation> Request = readInvocation(std::move(CompilerFlags));
  if (!Request)
    return Request.takeError();
  for (const std::string &Warning : findIdleFlags(*Request))
    print({Message::Warning, Warning});
  Expected<Settings> Configured = Settings::create(Request->Configuration);
  if (!Configured)
    return Configured.takeError();
  if (!ListChecks && !DumpConfig)
    return run(*Request, *Configured);

  Expected<const FileSettings &> Own = Configured->forFile(anchorOf(*Request));
  if (!Own)
    return Own.takeError();
  RunResult Result{Clean, DumpConfig ? Own->Text : "Enabled checks:\n"};
  for (const CheckInfo &Check : allChecks())
    if (!DumpConfig && Own->Options.Enabled.contains(Check.Name))
      Result.Output += ("    " + Check.Name + "\n").str();
  for (std::string &Warning : Configured->takeWarnings())
    Result.Messages.push_back({Message::Warning, std::move(Warning)});
  return Result;
}

int main(int Count, const char **Arguments) {
  const char **End = Arguments + Count,
             **Dashes = std::find(Arguments, End, StringRef("--"));
  cl::HideUnrelatedOptions({&Input, &Checking, &Output, &Gate, &Speed});
  cl::SetVersionPrinter(printVersion);
  if (!cl::ParseCommandLineOptions(int(Dashes - Arguments), Arguments, Overview,
                                   &llvm::errs()))
    return NotAnalyzed;
  // A write past the size limit is then an error like any other.
  signal(SIGXFSZ, SIG_IGN);
  Expected<RunResult> Done = execute(
      Dashes == End ? std::nullopt
                    : std::optional(std::vector<std::string>(Dashes + 1, End)));
  RunResult Result =
      Done ? std::move(*Done)
           : RunResult{NotAnalyzed,
                       "",
                       {{Message::Failure, toString(Done.takeError())}}};
  llvm::outs() << Result.Output;
  llvm::outs().flush();
  if (std::error_code Failure = llvm::outs().error()) {
    Result.Status = NotAnalyzed;
    Result.Messages.push_back(
        {Message::Failure, "cannot write the report: " + Failure.message()});
  }
  llvm::for_each(Result.Messages, print);
  // LLVM would end the process with status 1, which means a finding.
  llvm::outs().clear_error();
  llvm::errs().clear_error();
  return Result.Status;
}
