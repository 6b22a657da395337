//===- Migration.cpp - Summaries of earlier versions ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Migration.h"
#include "cmem/Model/Gap.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Serialize.h"

using namespace llvm;

namespace cmem {

static void forEachObject(json::Object *Owner, StringRef Key,
                          function_ref<void(json::Object &)> Visit) {
  if (json::Array *Items = Owner ? Owner->getArray(Key) : nullptr)
    for (json::Value &Item : *Items)
      if (json::Object *Members = Item.getAsObject())
        Visit(*Members);
}

template <class T> static T member(const json::Object &Owner, StringRef Key) {
  const json::Value *Found = Owner.get(Key);
  return Found ? expectedToOptional(decodeAs<T>(*Found, Key)).value_or(T())
               : T();
}

/// Version 1 had a record of its own for each kind of gap.
static void migrateUnit(json::Object &Unit) {
  std::vector<Gap> Gaps;
  if (StringRef Status = Unit.getString("status").value_or("analyzed");
      Status != "analyzed") {
    Gaps.push_back({Status == "failed" ? Gap::Failed : Gap::Partial,
                    {},
                    member<std::string>(Unit, "reason")});
    // As gapAt would have it, without the place and the consequence.
    StringRef Cause = StringRef(Gaps.back().Message).split("; this ").first;
    auto [Place, Rest] = Cause.split(": ");
    Gaps.back().Subject = Place.count(':') >= 2 ? Rest : Cause;
  }
  for (const auto &Directory :
       member<std::vector<std::string>>(Unit, "inferredIncludes"))
    Gaps.push_back({Gap::AssumedHeaders,
                    {Directory},
                    "headers are in " + displayPath(Directory)});

  std::vector<std::pair<std::string, Location>> Unseen;
  forEachObject(&Unit, "unseen", [&](json::Object &Name) {
    Unseen.emplace_back(member<std::string>(Name, "name"),
                        member<Location>(Name, "where"));
  });
  for (const auto &[Name, Where] : Unseen) {
    bool IsQualifier = Name == "__constant__";
    Gap Found{IsQualifier ? Gap::Skipped : Gap::SkippedUse, Where,
              (IsQualifier
                   ? "__constant__ in code that the preprocessor skipped, at "
                   : "the preprocessor skipped code that names it, at ") +
                  displayLine(Where)};
    for (const auto &[Other, At] : Unseen)
      if (Other != "__constant__" && At.File == Where.File &&
          (IsQualifier ? At.Line - Where.Line <= 1 : At == Where))
        Found.Names.push_back(Other);
    Found.Subject = join(Found.Names, ", ");
    Gaps.push_back(std::move(Found));
  }
  if (const json::Object *Host = Unit.getObject("host");
      Host && Host->getBoolean("isExact") == false)
    Gaps.push_back(
        {Gap::HostSide, {}, "clang-tidy read only the device's side"});
  Unit["gaps"] = encode(Gaps);

  forEachObject(&Unit, "passes", [](json::Object &Pass) {
    forEachObject(&Pass, "variables", [](json::Object &V) {
      // It did not tell a library from the toolkit, and reported on neither.
      if (V.getBoolean("isInSystemHeader") == true)
        V["origin"] = "toolkit";
    });
  });
}

void migrateFromVersion1(json::Value &Content) {
  json::Object *Top = Content.getAsObject();
  forEachObject(Top, "hostFiles", migrateUnit);
  forEachObject(Top, "units", [](json::Object &Record) {
    json::Object *Scan = Record.getObject("scan");
    for (json::Object *Unit : {Scan ? Scan->getObject("outline") : nullptr,
                               Record.getObject("parsed")})
      if (Unit)
        migrateUnit(*Unit);
    if (json::Object *Parsed = Record.getObject("parsed");
        Parsed && Record.getBoolean("parameters") == true)
      Parsed->getArray("gaps")->push_back(encode(
          Gap{Gap::UndecidedFinding,
              {},
              "the sizes and copies of kernel parameters, which a summary of "
              "version 1 does not hold",
              "parameters"}));
    // It left this to a search of the text at the merge.
    if (Scan)
      (*Scan)["looksUp"] = true;
  });

  json::Object *Build = Top ? Top->getObject("build") : nullptr;
  if (!Build)
    return;
  std::vector<Gap> Gaps;
  for (const auto &Text :
       member<std::vector<std::string>>(*Build, "assumptions"))
    Gaps.push_back(gapAt(StringRef(Text).starts_with("no ")
                             ? Gap::AssumedFlags
                             : Gap::AssumedTarget,
                         {}, Text));
  for (const auto &File : member<std::vector<std::string>>(*Build, "unlisted"))
    Gaps.push_back(
        {Gap::Unlisted, {File}, "no unit compiles " + displayPath(File)});
  (*Build)["gaps"] = encode(Gaps);
}

} // namespace cmem
