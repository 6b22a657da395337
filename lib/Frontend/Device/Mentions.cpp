//===- Mentions.cpp - The uses that a fix may rewrite ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AccessPath.h"
#include "Frontend/ParsedUnit.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cmem {

/// Where the user wrote \p Name, if a call means the same there.
static SourceLocation editablePlace(ParsedUnit &Unit, const ValueDecl *Within,
                                    const Expr *Name) {
  const auto *Reference = dyn_cast<DeclRefExpr>(Name);
  const auto *Function = dyn_cast<FunctionDecl>(Within);
  // A using-declaration would not bring the function along.
  if (!Reference || Reference->getFoundDecl() != Reference->getDecl() ||
      !Function || Function->isConstexprSpecified())
    return {};
  const SourceManager &Sources = Unit.Where.sources();
  SourceLocation Loc = Reference->getLocation(),
                 Written = Sources.getSpellingLoc(Loc);
  if (Written != Sources.getFileLoc(Loc) || !Unit.Where.isUsers(Written))
    return {};
  ArrayRef<RawToken> Tokens = Unit.Where.tokensOf(Sources.getFileID(Written))
                                  .drop_front(Unit.Where.tokenAt(Written));
  // A macro may paste an argument that is just the name.
  return Tokens.size() > 1 &&
                 Tokens[0].Text == Reference->getDecl()->getName() &&
                 (Loc.isFileID() || Tokens[1].Text == "[" ||
                  Tokens[1].Text == ".")
             ? Written
             : SourceLocation();
}

std::optional<Mention> describeMention(ParsedUnit &Unit, const ValueDecl *D,
                                       const Use &U) {
  AccessPath Path = accessPathOf(U.Mention, {}, Unit.Graph, Unit.AST);
  Mention Result;
  Result.IsPassedOn =
      Path.What != AccessPath::Load &&
      (Path.Held.What != Handle::Object || holdsArray(Path.Last->getType()));
  if (Path.What == AccessPath::Ignored || Path.What == AccessPath::Store ||
      (Path.Held.Offset && !Result.IsPassedOn))
    return std::nullopt;
  Result.Name = Unit.Where.locate(editablePlace(Unit, D, U.Mention));
  Result.Begin = Unit.Where.locate(Path.Last->getBeginLoc());
  Result.End = Unit.Where.locate(Path.Last->getEndLoc());
  Result.IsOnHostToo = isOnHost(D) && !isKernel(D);
  for (const Stmt *S = Unit.Graph.parentOf(U.Mention);
       isa_and_nonnull<MemberExpr, ParenExpr, ImplicitCastExpr>(S);
       S = Unit.Graph.parentOf(S))
    if (const auto *Member = dyn_cast<MemberExpr>(S);
        Member && isa<FieldDecl>(Member->getMemberDecl()) &&
        Member->getMemberDecl()->getIdentifier())
      Result.Member += ("." + Member->getMemberDecl()->getName()).str();
  return Result;
}

} // namespace cmem
