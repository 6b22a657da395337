//===- Programs.h - Which files can be one program --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// One tree often holds several programs with the same names. The evidence that
/// tells them apart is, in falling order of trust:
///
///   1. the build's device links and host links;
///   2. two definitions of one function, such as `main`, which no link takes;
///   3. the directories, which are only a guess.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LINK_PROGRAMS_H
#define CMEM_LINK_PROGRAMS_H

#include "cmem/Model/Codebase.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/StringMap.h"
#include <map>
#include <set>

namespace cmem {

/// The files that another file's use of a name leads to.
struct Binding {
  SmallVector<unsigned, 1> Files;
  /// If nothing but the directories chose: a file that it may lead to instead.
  std::optional<unsigned> Rival;
};

class Programs {
public:
  explicit Programs(const Codebase &Code);

  /// Whether two files may be parts of one program.
  bool mayMeet(unsigned A, unsigned B) const;
  /// The same, for a file of which only the path is known.
  bool mayMeet(unsigned File, StringRef Path) const;
  /// Whether they may, and one `main` is the nearest to both.
  bool areLikelyToMeet(unsigned A, unsigned B) const;
  /// Whether two units may be in one device link.
  bool mayShareLink(unsigned A, unsigned B) const;
  /// Whether two units define one variable, which nvlink refuses.
  bool clash(unsigned A, unsigned B) const { return Clashes[A][B]; }

  /// Indices into BuildDescription::Links.
  ArrayRef<unsigned> linksOf(unsigned File) const { return LinksOf[File]; }
  /// Whether \p File goes into a library, whose users are not seen.
  bool isInLibrary(unsigned File) const;
  /// Whether code that is not here may call what \p File exports: it goes into
  /// a library, or no `main` lies in or above its directory, or beside that.
  bool hasOutsideUsers(unsigned File) const;

  /// Chooses among \p Definers for a use in the file \p From. Most of a tree's
  /// functions are in no summary, so any unit that defines a function called
  /// \p Identifier competes, and if it wins the use leads to none of them.
  Binding bind(unsigned From, ArrayRef<unsigned> Definers,
               StringRef Identifier = "") const;

  const Codebase &Code;

private:
  void addHostLinks();
  void addDefinitions();
  const llvm::BitVector &hostLinksOf(StringRef Path) const;
  ArrayRef<StringRef> mainsOf(unsigned File) const;
  bool shareKnownLink(unsigned A, unsigned B) const;

  std::vector<SmallVector<unsigned, 1>> LinksOf;
  /// By a file's path, the host links that take it, directly or not.
  llvm::StringMap<llvm::BitVector> HostLinksOf;
  llvm::BitVector Libraries;
  /// By file, the files that define one of its functions, or its variables.
  std::vector<llvm::BitVector> Apart, Clashes;
  /// The paths of the files that define `main`.
  std::set<StringRef> Mains;
  /// By file, the nearest of those, once they are known.
  mutable std::map<unsigned, SmallVector<StringRef, 1>> NearestMains;
};

} // namespace cmem

#endif // CMEM_LINK_PROGRAMS_H
