//===- Gap.h - What a run did not see, decide or know -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// One type carries this from where it arises to the checks, the baseline, the
/// exit status and every format. Code that skips, drops, guesses or falls back
/// makes a Gap.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_MODEL_GAP_H
#define CMEM_MODEL_GAP_H

#include "cmem/Model/Location.h"
#include "cmem/Support/LLVM.h"
#include <vector>

namespace cmem {

struct Gap {
  enum Kind : uint8_t {
    // A unit's own result is unsound.
    Failed,
    MissingHeader,
    Partial,

    // A bank may hold more than was counted.
    LinkInput,
    UnknownLinks,

    // Source that was not analysed.
    Unlisted,
    Excluded,
    Unread,
    Language,
    Skipped,
    InString,
    Uninstantiated,
    BuiltCode,
    HostFile,

    AssumedToolkit,
    AssumedFlags,
    AssumedTarget,
    AssumedHeaders,
    AssumedPart,
    AssumedLaunch,
    AssumedMacro,
    AssumedRdc,

    UndecidedRead,
    UndecidedSize,
    UndecidedFinding,
    UndecidedOrder,
    /// A profile shows replays in a kernel that has no finding.
    UnexplainedReplays,

    // What --verify finds.
    Unverified,
    SizeDiffers,

    // The rest are latent. Most projects have many, so one is reported only
    // when it stops a finding or a fix.

    /// Code that the preprocessor skipped uses Names.
    SkippedUse,
    /// A file of the build that was not parsed declares and uses Names.
    ExternalUse,
    /// Such a file includes Subject, and uses Names.
    Includer,
    /// The same two, for a file of the checkout that the run was not given.
    /// With no Subject, the checkout could not be searched.
    DistantUse,
    DistantIncluder,
    /// Any file that no unit includes says `extern __constant__` of Names.
    Redeclared,
    /// The driver API may look Names up.
    Lookup,
    /// A host compiler gets a macro for `__constant__`, and not the same for
    /// `__device__`: in this unit, or when it includes Subject.
    QualifierMacro,
    /// Host code was read with `__CUDA_ARCH__` defined, and tests it.
    HostSide,
    /// There are units, or users of a library, of which nothing is known.
    OtherUnits,
  };

  Kind What = Failed;
  /// May lack a line, or a file too.
  Location Where;
  std::string Message;
  /// With the kind and the file, this is its cause. It holds no line number, so
  /// a baseline knows the gap after an edit.
  std::string Subject;
  /// The variables that the code declares or uses, by identifier.
  std::vector<std::string> Names;
  /// What the user can do to close it, if that can be said.
  std::string Cure;
  /// Where is a `__constant__` that declares one variable, outside any macro.
  bool IsSoleKeyword = false;

  bool isUnsound() const { return What <= Partial; }
  bool mayHoldBytes() const { return What <= UnknownLinks; }
  bool isLatent() const { return What >= SkippedUse; }
  bool names(StringRef Name) const { return llvm::is_contained(Names, Name); }

  auto key() const { return std::tie(What, Where, Message); }
  bool operator==(const Gap &Other) const { return key() == Other.key(); }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("kind", What);
    Field("where", Where);
    Field("message", Message);
    Field("subject", Subject);
    Field("names", Names);
    Field("cure", Cure);
    Field("isSoleKeyword", IsSoleKeyword);
  }
};

inline ArrayRef<StringRef> enumNames(Gap::Kind) {
  static constexpr StringRef Names[] = {"failed",
                                        "missing-header",
                                        "partial",
                                        "link-input",
                                        "unknown-links",
                                        "unlisted-file",
                                        "excluded-file",
                                        "unread-file",
                                        "other-language",
                                        "skipped-code",
                                        "in-string",
                                        "uninstantiated-kernel",
                                        "built-code",
                                        "host-file",
                                        "assumed-toolkit",
                                        "assumed-flags",
                                        "assumed-target",
                                        "assumed-headers",
                                        "assumed-part",
                                        "assumed-launch",
                                        "assumed-macro",
                                        "assumed-rdc",
                                        "undecided-read",
                                        "undecided-size",
                                        "undecided-finding",
                                        "undecided-order",
                                        "unexplained-replays",
                                        "unverified",
                                        "size-differs",
                                        "skipped-use",
                                        "external-use",
                                        "includer",
                                        "distant-use",
                                        "distant-includer",
                                        "redeclared",
                                        "lookup",
                                        "qualifier-macro",
                                        "host-side",
                                        "other-units"};
  static_assert(std::size(Names) == Gap::OtherUnits + 1);
  return Names;
}

/// A gap whose message starts with its place, as a compiler's does.
Gap gapAt(Gap::Kind What, const Location &Where, const Twine &Message);

/// Adds \p New unless \p Gaps has it.
void addGap(std::vector<Gap> &Gaps, Gap New);

/// The first of \p Gaps that is of this kind and, if given, has this name.
const Gap *findGap(ArrayRef<Gap> Gaps, Gap::Kind What, StringRef Name = "");

} // namespace cmem

#endif // CMEM_MODEL_GAP_H
