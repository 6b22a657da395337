//===- Main.cpp - clang-tidy, with the checks built in --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "clang-tidy/tool/ClangTidyMain.h"
#include "cmem/Frontend/Arguments.h"

int main(int Count, const char **Given) {
  // clang-tidy would look for Clang's own headers beside this program.
  std::string Resources =
      "--extra-arg-before=-resource-dir=" + cmem::resourceDirectory();
  std::vector<const char *> Arguments(Given, Given + Count);
  Arguments.insert(Arguments.begin() + 1, Resources.c_str());
  return clang::tidy::clangTidyMain(int(Arguments.size()), Arguments.data());
}
