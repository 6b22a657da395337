//===- Module.cpp - The checks, for clang-tidy ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "UnitAnalysis.h"
#include "clang-tidy/ClangTidyCheck.h"
#include "clang-tidy/ClangTidyModule.h"
#include "cmem/Checks/Checks.h"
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
  void report(const Finding &F);
  void reportGaps(const Report &R);

  std::string Name;
  CheckOptions Configured;
  std::vector<std::string> BadOptions;
  std::shared_ptr<UnitAnalysis> Unit;
  SourceManager *Sources = nullptr;
};

class Module : public ClangTidyModule {
public:
  void addCheckFactories(ClangTidyCheckFactories &Factories) override {
    for (const CheckInfo &Check : allChecks())
      if (Check.Needs != CheckInfo::AllUnits)
        Factories.registerCheck<Adapter>(Check.Name);
  }
};

} // namespace

Adapter::Adapter(StringRef Name, ClangTidyContext *Context)
    : ClangTidyCheck(Name, Context), Name(Name) {
  for (const CheckInfo &Check : allChecks())
    if (Check.Needs != CheckInfo::AllUnits &&
        Context->isCheckEnabled(Check.Name))
      Configured.Enabled.insert(Check.Name);
  for (const auto &Option : Context->getOptions().CheckOptions)
    if (Error Failure = Configured.set(Option.first(), Option.second.Value))
      BadOptions.push_back(toString(std::move(Failure)));
  // This is how --verify-config learns of the options.
  if (llvm::StringSet<> *Known = Context->getOptionsCollector())
    Known->insert_range(allOptionKeys());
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

void Adapter::report(const Finding &F) {
  constexpr DiagnosticIDs::Level Levels[] = {
      DiagnosticIDs::Remark, DiagnosticIDs::Warning, DiagnosticIDs::Error};
  {
    // clang-tidy lets neither NOLINT nor a filter hide what has no place.
    bool MustShow =
        F.IsOverflow && Unit->Result->Text.hasNoLint(F.Where, F.Check);
    DiagnosticBuilder Builder =
        diag(MustShow ? SourceLocation() : find(F.Where), "%0",
             Levels[size_t(F.Level)]);
    Builder << F.Message;
    for (const Edit &E : F.Rewrite.Edits) {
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

void Adapter::reportGaps(const Report &R) {
  for (const ReportedGap *G : leadingGaps(R)) {
    if (G->Unit)
      diag(SourceLocation(), "constant memory was analysed only in part: %0",
           DiagnosticIDs::Error)
          << G->Message;
    else
      diag(G->Fails ? SourceLocation() : find(G->Where), "%0",
           G->Fails ? DiagnosticIDs::Error : DiagnosticIDs::Remark)
          << describeGap(*G, R);
  }
}

void Adapter::check(const ast_matchers::MatchFinder::MatchResult &Result) {
  if (Unit->finish(*Result.Context)) {
    for (const std::string &Problem : Unit->Problems)
      diag(SourceLocation(), "%0", DiagnosticIDs::Error) << Problem;
    if (Unit->Result)
      reportGaps(*Unit->Result);
  }
  if (!Unit->Result)
    return;
  for (const Finding &F : Unit->Result->Findings)
    if (F.Check == Name)
      report(F);
}

static const ClangTidyModuleRegistry::Add<Module>
    Registration("cmem-module", "Checks of CUDA constant memory");

} // namespace cmem
