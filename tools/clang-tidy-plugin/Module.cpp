//===- Module.cpp - The checks, for clang-tidy ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "UnitAnalysis.h"
#include "clang-tidy/ClangTidyCheck.h"
#include "clang-tidy/ClangTidyModule.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace clang::tidy;

namespace cmem {
namespace {

/// Reports what the library finds under one name.
class Adapter : public ClangTidyCheck {
public:
  Adapter(StringRef Name, ClangTidyContext *Context);

  bool isLanguageVersionSupported(const LangOptions &Language) const override {
    return Language.CUDA && !Language.HIP;
  }
  void storeOptions(ClangTidyOptions::OptionMap &Stored) override {
    for (const auto &[Key, Value] : Configured.valuesOf(Name))
      Stored[Key] = StringRef(Value);
  }
  void registerPPCallbacks(const SourceManager &, Preprocessor *PP,
                           Preprocessor *) override;
  void registerMatchers(ast_matchers::MatchFinder *Finder) override {
    Finder->addMatcher(ast_matchers::translationUnitDecl(), this);
  }
  void check(const ast_matchers::MatchFinder::MatchResult &Result) override;

private:
  SourceLocation find(const Location &Where) const;
  bool hasNoLint(const Location &Where, StringRef Check);
  void report(const Finding &F);

  std::string Name;
  CheckOptions Configured;
  std::vector<std::string> BadOptions;
  std::shared_ptr<UnitAnalysis> Unit;
  SourceManager *Sources = nullptr;
  NoLintDirectiveHandler NoLint;
};

class Module : public ClangTidyModule {
public:
  void addCheckFactories(ClangTidyCheckFactories &Factories) override {
    for (const CheckInfo &Check : allChecks())
      if (Check.IsPerUnit)
        Factories.registerCheck<Adapter>(Check.Name);
  }
};

} // namespace

Adapter::Adapter(StringRef Name, ClangTidyContext *Context)
    : ClangTidyCheck(Name, Context), Name(Name) {
  for (const CheckInfo &Check : allChecks())
    if (Check.IsPerUnit && Context->isCheckEnabled(Check.Name))
      Configured.Enabled.insert(Check.Name);
  for (const auto &Option : Context->getOptions().CheckOptions) {
    if (Error Failure = Configured.set(Option.first(), Option.second.Value))
      BadOptions.push_back(toString(std::move(Failure)));
    // This is how --verify-config learns of an option.
    else if (llvm::StringSet<> *Known = Context->getOptionsCollector();
             Known && Option.first().starts_with("cmem-"))
      Known->insert(Option.first());
  }
}

void Adapter::registerPPCallbacks(const SourceManager &, Preprocessor *PP,
                                  Preprocessor *) {
  // clang-tidy takes one unit at a time, and makes its checks anew for each.
  static std::weak_ptr<UnitAnalysis> Current;
  Sources = &PP->getSourceManager();
  if (!(Unit = Current.lock())) {
    Current = Unit = std::make_shared<UnitAnalysis>(*PP, Configured);
    for (const std::string &Problem : BadOptions)
      configurationDiag("%0", DiagnosticIDs::Error) << Problem;
  }
}

SourceLocation Adapter::find(const Location &Where) const {
  OptionalFileEntryRef File =
      Sources->getFileManager().getOptionalFileRef(Where.File);
  SourceLocation Loc = File && Where.Line
                           ? Sources->translateFileLineCol(
                                 *File, Where.Line, std::max(Where.Column, 1U))
                           : SourceLocation();
  return Loc.isValid() ? Sources->getFileLoc(Loc) : Loc;
}

bool Adapter::hasNoLint(const Location &Where, StringRef Check) {
  DiagnosticStorage Arguments;
  SmallVector<tooling::Diagnostic, 1> Unmatched;
  SourceLocation Loc = find(Where);
  return Loc.isValid() &&
         NoLint.shouldSuppress(
             DiagnosticsEngine::Warning,
             Diagnostic(&Sources->getDiagnostics(), Loc, 0, Arguments, ""),
             Check, Unmatched,
             /*AllowIO=*/true, /*EnableNoLintBlocks=*/true);
}

void Adapter::report(const Finding &F) {
  constexpr DiagnosticIDs::Level Levels[] = {
      DiagnosticIDs::Remark, DiagnosticIDs::Warning, DiagnosticIDs::Error};
  {
    // clang-tidy lets neither NOLINT nor a filter hide what has no place.
    bool MustShow = F.IsOverflow && hasNoLint(F.Where, F.Check);
    DiagnosticBuilder Builder =
        diag(MustShow ? SourceLocation() : find(F.Where), "%0",
             Levels[size_t(F.Level)]);
    Builder << F.Message;
    for (const Edit &E : F.Fix) {
      SourceLocation Begin = find(E.Where);
      Builder << FixItHint::CreateReplacement(
          CharSourceRange::getCharRange(Begin,
                                        Begin.getLocWithOffset(E.Length)),
          E.Text);
    }
  }
  for (const Note &N : F.allNotes())
    diag(find(N.Where), "%0", DiagnosticIDs::Note) << N.Message;
}

void Adapter::check(const ast_matchers::MatchFinder::MatchResult &Result) {
  ArrayRef<Finding> Findings =
      Unit->findings(*Result.Context, [&](const Finding &F) {
        return !F.IsOverflow &&
               (hasNoLint(F.Where, F.Check) ||
                (F.Read.Ways && F.Var && hasNoLint(F.Var->Where, F.Check)));
      });
  for (const std::string &Problem : Unit->takeProblems())
    diag(SourceLocation(), "%0", DiagnosticIDs::Error) << Problem;
  for (const Finding &F : Findings)
    if (F.Check == Name)
      report(F);
}

static const ClangTidyModuleRegistry::Add<Module>
    Registration("cmem-module", "Checks of CUDA constant memory");

} // namespace cmem
