//===- Layout.cpp - Gives clang-tidy's parse nvcc's layouts ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A check sees the AST only when it is whole, and sizes are settled by then.
/// So this joins the parse of each command that was translated from nvcc's.
///
//===----------------------------------------------------------------------===//

#include "cmem/Build/Database.h"
#include "cmem/Frontend/NvccLayout.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace clang;

namespace cmem {
namespace {

class LayoutConsumer : public ASTConsumer {
public:
  explicit LayoutConsumer(const TargetInfo &Target) : Layout(Target) {}
  void HandleTagDeclDefinition(TagDecl *D) override { Layout.adjust(*D); }

private:
  NvccLayout Layout;
};

class LayoutAction : public PluginASTAction {
public:
  ActionType getActionType() override { return AddBeforeMainAction; }
  bool ParseArgs(const CompilerInstance &CI,
                 const std::vector<std::string> &) override {
    return llvm::any_of(CI.getPreprocessorOpts().Macros, [](const auto &Macro) {
      return Macro.first == TranslatedMark.drop_front(2);
    });
  }
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef) override {
    return std::make_unique<LayoutConsumer>(CI.getTarget());
  }
};

} // namespace

static const FrontendPluginRegistry::Add<LayoutAction>
    Registration("cmem-layout", "Lays out types as nvcc does");

} // namespace cmem
