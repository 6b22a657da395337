//===- Finding.cpp - What a check reports ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Model/Finding.h"
#include "cmem/Model/Variable.h"
#include <map>

namespace cmem {

std::vector<std::vector<size_t>> groupByTable(ArrayRef<Finding> Findings) {
  std::map<std::pair<Location, std::string>, std::vector<size_t>> ByTable;
  for (auto [Index, F] : llvm::enumerate(Findings))
    if (F.Read && !F.Undecided)
      ByTable[F.Var ? std::pair(F.Var->Where, F.Var->Identifier)
                    : std::pair(Location{F.Where.File},
                                F.Function + "/" + F.Subject)]
          .push_back(Index);
  auto RankOfRead = [&](size_t Index) {
    const Divergence &Read = *Findings[Index].Read;
    return std::tuple(Findings[Index].Level != Severity::Remark, Read.IsCertain,
                      Read.Cost, Read.Ways);
  };
  std::vector<std::vector<size_t>> Groups;
  for (std::vector<size_t> &Group : llvm::make_second_range(ByTable)) {
    llvm::stable_sort(Group, [&](size_t A, size_t B) {
      return RankOfRead(A) > RankOfRead(B);
    });
    Groups.push_back(std::move(Group));
  }
  auto RankOfTable = [&](ArrayRef<size_t> Group) {
    const Divergence &Read = *Findings[Group.front()].Read;
    return std::tuple(Read.IsCertain, Read.Table.rank(), Read.Ways);
  };
  llvm::stable_sort(Groups, [&](ArrayRef<size_t> A, ArrayRef<size_t> B) {
    return RankOfTable(A) > RankOfTable(B);
  });
  return Groups;
}

} // namespace cmem
