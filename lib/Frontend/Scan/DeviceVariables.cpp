//===- DeviceVariables.cpp - __device__ variables in tokens ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DeviceVariables.h"
#include "DeviceBodies.h"
#include "clang/Basic/IdentifierTable.h"
#include "clang/Lex/Token.h"

using namespace clang;

namespace cmem {

void DeviceVariables::addOutside(const Token &T, bool InVariable) {
  if (InVariable && !HasDeclarator &&
      T.isOneOf(tok::l_square, tok::equal, tok::l_brace, tok::semi) &&
      (Previous || T.isOneOf(tok::l_brace, tok::semi))) {
    HasDeclarator = true;
    IsUnclear |= !Previous || !IsPlain || T.is(tok::l_brace);
    if (Previous) {
      Current = &Declared[Previous->getName()];
      Current->Name = Previous;
    }
  }
  if (Current && !Open && T.isNot(tok::l_square))
    std::exchange(Current, nullptr)->Dimensions = Closed;
  // A comma may bring another declarator.
  IsUnclear |= HasDeclarator && T.is(tok::comma);
  IsPlain &= !T.isOneOf(tok::kw_extern, tok::kw_template, tok::comma);
  if (T.isOneOf(tok::semi, tok::l_brace, tok::r_brace)) {
    IsPlain = true;
    HasDeclarator = false;
  }
  Previous = T.is(tok::identifier) ? T.getIdentifierInfo() : nullptr;
  StartsStatement = T.is(tok::l_brace);
  Body += StartsStatement;
  HasEnum = false;
}

void DeviceVariables::addInBody(const Token &T) {
  if (Current && !Open && T.isNot(tok::l_square)) {
    Current->IsAssigned |=
        Closed == Current->Dimensions && !HasEnum &&
        T.isOneOf(tok::equal, tok::plusequal, tok::minusequal);
    Current = nullptr;
  }
  HasEnum |= T.is(tok::kw_enum);
  if (T.is(tok::identifier) && !Declared.empty())
    if (auto Found = Declared.find(T.getIdentifierInfo()->getName());
        Found != Declared.end()) {
      Variable &V = Found->second;
      V.IsNamed = true;
      if (std::exchange(V.Body, Body) != Body && StartsStatement && !Current)
        Current = &V;
    }
  StartsStatement = T.isOneOf(tok::semi, tok::l_brace);
}

void DeviceVariables::add(const Token &T, const DeviceBodies &Bodies,
                          bool InAttribute) {
  if (!Bodies.contains() && T.is(tok::identifier))
    ++Outside[T.getIdentifierInfo()];
  if (Bodies.contains())
    addInBody(T);
  else if (!InAttribute)
    addOutside(T, Bodies.isInVariable());

  if (!Current) {
    Closed = Open = 0;
  } else if (T.is(tok::l_square)) {
    ++Open;
  } else if (T.is(tok::r_square) && Open) {
    Closed += !--Open;
  }
}

bool DeviceVariables::areSelfContained() const {
  return !IsUnclear && llvm::all_of(Declared, [&](const auto &Entry) {
    const Variable &V = Entry.second;
    return Outside.lookup(V.Name) == 1 && (V.IsAssigned || !V.IsNamed);
  });
}

} // namespace cmem
