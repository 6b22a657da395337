// Shuffles, votes, reductions, cooperative groups and inline PTX.
// RUN: %python %S/Inputs/judge.py %cmem-tidy %s

#include "Inputs/Case.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cub/warp/warp_reduce.cuh>

namespace cg = cooperative_groups;
#define TILE(size) cg::tiled_partition<size>(cg::this_thread_block())

CASE(broadcastFromUniformLane, 1, 128) { AT(__shfl_sync(~0U, in[TID], n & 31)); }
CASE(broadcastInLoop, 1, 128) { int v = in[TID]; for (int i = 0; i < 32; ++i) AT(__shfl_sync(~0U, v, i)); }
CASE(broadcastFloat, 1, 128) { AT(int(__shfl_sync(~0U, float(in[TID]), 3))); }
CASE(broadcastDouble, 1, 128) { AT(int(__shfl_sync(~0U, double(in[TID]), 3))); }
CASE(broadcastWide, 1, 128) { AT(__shfl_sync(~0U, (long long)in[TID], 3)); }
CASE(shuffledUniform, 1, 128) { AT(__shfl_down_sync(~0U, n, 1)); }
CASE(butterfly, 1, 128) { int v = in[TID]; for (int s = 16; s; s /= 2) v += __shfl_xor_sync(~0U, v, s); AT(v & 255); }
CASE(butterflyMaximum, 1, 128) { int v = in[TID]; for (int s = 1; s < warpSize; s *= 2) v = max(v, __shfl_xor_sync(~0U, v, s)); AT(v); }
CASE(butterflyFloat, 1, 128) { float v = in[TID]; for (int s = 16; s; s >>= 1) v = fmaxf(v, __shfl_xor_sync(~0U, v, s)); AT(int(v)); }
CASE(votedLeader, 1, 128) { int v = in[TID]; AT(__shfl_sync(~0U, v, __ffs(__ballot_sync(~0U, v > 9)) - 1)); }
CASE(anyAndAll, 1, 128) { AT(__any_sync(~0U, in[TID] > 250) + __all_sync(~0U, in[TID] > 3)); }
CASE(votedLoop, 1, 128) { int i = 0; while (__any_sync(~0U, in[TID] > i)) ++i; AT(i); }
CASE(activeMask, 1, 128) { if (in[TID] & 1) AT(__popc(__activemask())); }
CASE(reduced, 1, 128) { AT(__reduce_max_sync(~0U, in[TID])); }
CASE(matchedAll, 1, 128) { int p; AT(__match_all_sync(~0U, in[TID], &p) & 1); AT(p); }
CASE(blockVotes, 1, 128) { AT(__syncthreads_count(in[TID] & 1) + __syncthreads_or(TID) + __syncthreads_and(TID)); }
CASE(tileBroadcast, 1, 128) { AT(TILE(32).shfl(in[TID], 0)); }
CASE(tileVote, 1, 128) { AT(__popc(TILE(32).ballot(in[TID] & 1))); }
CASE(tileReduce, 1, 128) { AT(cg::reduce(TILE(32), in[TID], cg::greater<int>())); }
CASE(tileReduceFloat, 1, 128) { AT(int(cg::reduce(TILE(32), float(in[TID]), cg::plus<float>())) & 255); }
CASE(tileLeader, 1, 128) { if (TILE(32).thread_rank() == 0) AT(in[TID]); }
CASE(blockGroup, 1, 128) { auto b = cg::this_thread_block(); AT(b.group_index().x + b.size() + b.thread_rank() / 32); }
CASE(coalescedSize, 1, 128) { if (in[TID] & 1) AT(cg::coalesced_threads().size()); }
LOOSE(coalescedLeader, 1, 32, 128) { if (in[TID] & 1) if (cg::coalesced_threads().thread_rank() == 0) AT(TID); }
CASE(electedLane, 1, 128) { if (in[TID] & 1) if (TID % 32 == __ffs(__activemask()) - 1) AT(TID); }
CASE(warpIdRegister, 1, 128) { unsigned w; asm volatile("mov.u32 %0, %%warpid;" : "=r"(w)); AT(w); }
CASE(smRegister, 1, 128) { unsigned s; asm volatile("mov.u32 %0, %smid;" : "=r"(s)); AT(s); }
CASE(pureAssembly, 1, 128) { unsigned r; asm("prmt.b32 %0, %1, 0, 0x4440;" : "=r"(r) : "r"(n)); AT(r); }
CASE(assemblyShift, 1, 128) { unsigned r; asm("shr.u32 %0, %1, 5;" : "=r"(r) : "r"(threadIdx.x)); AT(r); }
CASE(assemblyLoad, 1, 128) { int r; asm volatile("ld.global.cg.s32 %0, [%1];" : "=r"(r) : "l"(in + n)); AT(r); }

CASE(broadcastByHalf, 2, 128) { AT(__shfl_sync(~0U, in[TID], 0, 16)); }
CASE(broadcastByQuad, 8, 128) { AT(__shfl_sync(~0U, in[TID], TID & 28)); }
CASE(shuffledByData, 4, 128) { AT(__shfl_sync(~0U, in[TID], in[TID] & 3)); }
CASE(exchanged, 32, 128) { AT(__shfl_xor_sync(~0U, in[TID], 1)); }
CASE(shiftedUp, 28, 128) { AT(__shfl_up_sync(~0U, TID, 4)); }
CASE(shortButterfly, 4, 128) { int v = in[TID]; for (int s = 4; s; s /= 2) v += __shfl_xor_sync(~0U, v, s); AT(v & 255); }
CASE(treeSum, 32, 128) { int v = in[TID]; for (int s = 16; s; s /= 2) v += __shfl_down_sync(~0U, v, s); AT(v & 1023); }
CASE(prefixOfVote, 32, 128) { AT(__popc(__ballot_sync(~0U, in[TID] > 2) & ((1U << (TID & 31)) - 1))); }
CASE(ownBitOfVote, 2, 128) { AT(__ballot_sync(~0U, in[TID] & 1) >> (TID & 31) & 1); }
CASE(matchedAny, 4, 128) { AT(__ffs(__match_any_sync(~0U, in[TID] & 3))); }
CASE(smallTileRank, 8, 128) { AT(TILE(8).thread_rank()); }
CASE(smallTileGroup, 4, 128) { AT(TILE(8).meta_group_rank()); }
CASE(smallTileBroadcast, 2, 128) { AT(TILE(16).shfl(in[TID], 0)); }
CASE(smallTileVote, 2, 128) { AT(TILE(16).ballot(in[TID] & 1) & 255); }
CASE(smallTileReduce, 2, 128) { AT(cg::reduce(TILE(16), in[TID], cg::plus<int>()) & 255); }
CASE(tileScan, 32, 128) { AT(cg::inclusive_scan(TILE(32), 1 + (in[TID] & 3))); }
CASE(blockRank, 32, 16, 8) { AT(cg::this_thread_block().thread_rank()); }
CASE(coalescedRank, 32, 128) { if (in[TID] > 2) AT(cg::coalesced_threads().thread_rank()); }
CASE(libraryLane, 32, 128) { AT(cuda::ptx::get_sreg_laneid()); }
CASE(laneMask, 32, 128) { unsigned m; asm("mov.u32 %0, %%lanemask_lt;" : "=r"(m)); AT(__popc(m)); }
CASE(threadRegister, 4, 128) { unsigned t; asm("mov.u32 %0, %%tid.x;" : "=r"(t)); AT(t & 3); }
CASE(assemblyOfLane, 2, 128) { unsigned r; asm("prmt.b32 %0, %1, 0, 0x4440;" : "=r"(r) : "r"(TID & 1)); AT(r); }
CASE(assemblyField, 8, 128) { unsigned r; asm("bfe.u32 %0, %1, 2, 3;" : "=r"(r) : "r"(in[TID])); AT(r); }
CASE(assemblyAtomic, 32, 32) { unsigned r; asm volatile("atom.global.add.u32 %0, [%1], 1;" : "=r"(r) : "l"(out + 4096)); AT(r); }
