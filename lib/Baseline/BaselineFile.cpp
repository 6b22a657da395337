//===- BaselineFile.cpp - The stored form of a baseline -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Baseline/BaselineFile.h"
#include "Terms.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Serialize.h"
#include "cmem/Support/Wording.h"
#include "cmem/Support/Writing.h"

using namespace llvm;

namespace cmem {

constexpr StringLiteral BaselineFormat = "cmem-tidy baseline";
constexpr int64_t BaselineVersion = 1;

bool BaselineFile::knows(StringRef Check) const {
  return Checks.empty() ? isCheckOfFirstRelease(Check)
                        : any_of(Checks, [&](const KnownCheck &C) {
                            return C.Name == Check;
                          });
}

bool BaselineFile::knows(Gap::Kind What) const {
  return GapKinds.empty() ? !is_contained({Gap::MissingHeader, Gap::AssumedRdc,
                                           Gap::UndecidedOrder},
                                          What)
                          : any_of(GapKinds, [&](const KnownCheck &Kind) {
                              return Kind.Name == enumName(What);
                            });
}

Expected<BaselineFile> BaselineFile::read(StringRef Path) {
  auto Text = readFile(Path);
  if (!Text)
    return makeError(toString(Text.takeError()) +
                     "; --write-baseline makes one");
  Expected<json::Value> Json = parseJson((*Text)->getBuffer(), Path);
  if (!Json)
    return Json.takeError();
  const json::Object *Top = Json->getAsObject();
  if (!Top || Top->getString("format") != BaselineFormat)
    return makeError(quote(Path) + " is not a baseline");
  if (Top->getInteger("version") != BaselineVersion)
    return makeError(
        quote(Path) +
        " is a baseline from a newer cmem-tidy; this one reads version " +
        Twine(BaselineVersion));
  return decodeAs<BaselineFile>(*Json, Path);
}

Error BaselineFile::write(StringRef Path) {
  std::string Text;
  raw_string_ostream Out(Text);
  Out << "{\n  \"format\": \"" << BaselineFormat
      << "\",\n  \"version\": " << BaselineVersion;
  fields([&](StringRef Name, auto &Items) {
    stable_sort(Items,
                [](const auto &A, const auto &B) { return A.key() < B.key(); });
    Out << ",\n  \"" << Name << "\": [";
    ListSeparator Between(",");
    for (auto &Item : Items) {
      Out << Between << "\n    {";
      ListSeparator Within;
      Item.fields([&](StringRef Key, const auto &Value) {
        if (Value != std::decay_t<decltype(Value)>() ||
            std::is_enum_v<std::decay_t<decltype(Value)>>)
          Out << Within << "\"" << Key << "\": " << encode(Value);
      });
      Out << "}";
    }
    Out << "\n  ]";
  });
  Out << "\n}\n";
  return writeFile(Path, Text);
}

} // namespace cmem
