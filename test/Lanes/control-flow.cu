// Guards, joins and loops.
// RUN: %python %S/Inputs/judge.py %cmem-tidy %s

#include "Inputs/Case.cuh"

CASE(leaderReturns, 1, 128) { if (threadIdx.x) return; AT(in[TID]); }
CASE(lastThread, 1, 128) { if (threadIdx.x == blockDim.x - 1) AT(TID); }
CASE(globalLeader, 1, 128) { if (GID == 0) AT(in[GID]); }
CASE(chosenThread, 1, 128) { if (GID == n) AT(in[GID]); }
CASE(warpLeader, 1, 128) { if (threadIdx.x % warpSize == 0) AT(TID); }
CASE(lastLane, 1, 128) { if ((GID & 31) == 31) AT(GID); }
CASE(belowOne, 1, 128) { if (threadIdx.x < 1) AT(in[TID]); }
CASE(bothLeaders, 1, 16, 16) { if (!threadIdx.x && !threadIdx.y) AT(in[TID + threadIdx.y]); }
CASE(equalToUniform, 1, 128) { int v = in[TID]; if (v == n) AT(v); }
CASE(oneCase, 1, 128) { int v = in[TID] & 3; switch (v) { case 2: AT(v); } }
CASE(guardedUniform, 1, 128) { if (in[TID] > 127) AT(n); }
CASE(sameOnBothSides, 1, 128) { int i; if (in[TID] > 127) { i = n; out[0] = 1; } else i = n; AT(i); }
CASE(sameSumOnBothSides, 1, 128) { int i; if (in[TID] > 127) { i = n + 1; out[0] = 1; } else i = n + 1; AT(i); }
CASE(uniformBranch, 1, 128) { int i = 0; if (n > 70) i = in[3]; AT(i); }
CASE(warpBranch, 1, 128) { int i = 0; if (threadIdx.x >= 64) i = n; AT(i); }
CASE(uniformSwitch, 1, 128) { int i = 9; switch (n & 3) { case 0: i = 4; break; case 1: i = n; } AT(i); }
CASE(deadBranch, 1, 128) { AT(threadIdx.x > 200 ? TID : n); }
CASE(breaks, 1, 128) { for (int i = 0; i < n; ++i) { if (in[TID] < i) break; AT(i); } }
CASE(continues, 1, 128) { for (int i = 0; i < n; ++i) { if (in[TID + i] & 1) continue; AT(i); } }
CASE(whileContinues, 1, 128) { int i = 0; while (i < n) { ++i; if (in[TID + i] & 1) continue; AT(i); } }
CASE(returnsInLoop, 1, 128) { for (int i = 0; i < n; ++i) { if (in[TID] == i) return; AT(i); } }
CASE(afterUniformLoop, 1, 128) { int s = 0; for (int i = 0; i < n; ++i) s += in[i]; AT(s & 255); }
CASE(afterUniformBreak, 1, 128) { int i = 0; for (; i < n; ++i) if (in[i] > 200) break; AT(i); }
CASE(innerOfRagged, 1, 128) { for (int i = TID; i < 300; i += blockDim.x) for (int j = 0; j < 5; ++j) AT(j); }
CASE(outerOfRagged, 1, 128) { for (int i = 0; i < 9; ++i) { for (int j = 0; j < in[TID]; ++j) out[GID] ^= j; AT(i); } }
CASE(gridStrideWarp, 1, 128) { for (int i = GID; i < 2000; i += blockDim.x * gridDim.x) AT(i / 32); }
CASE(warpStride, 1, 128) { for (int i = TID / 32; i < n; i += blockDim.x / 32) AT(i); }
CASE(halving, 1, 128) { for (int s = blockDim.x / 2; s; s >>= 1) if (TID < s) AT(s); }
CASE(walkingPointer, 1, 128) { for (const int *p = table; p != table + n; ++p) out[GID] += READ(*p); }
CASE(counterBesideLane, 1, 128) { for (int i = TID, k = 0; i < 900; i += 128, ++k) AT(k); }
CASE(loopMinusLane, 1, 128) { for (int i = TID; i < 896; i += 128) AT(i - TID); }
CASE(keptThroughRaggedLoop, 1, 128) { int k = n; for (int j = 0; j < in[TID]; ++j) out[GID] ^= j; AT(k); }

CASE(firstFive, 5, 128) { if (threadIdx.x >= 5) return; AT(TID); }
CASE(globalFirstThree, 3, 128) { if (GID < 3) AT(GID); }
CASE(evenLanes, 16, 128) { if (TID % 2 == 0) AT(TID); }
CASE(everyEighth, 4, 128) { if (!(threadIdx.x & 7)) AT(in[TID]); }
CASE(window, 6, 128) { if (TID >= 10 && TID < 16) AT(TID); }
CASE(eitherEnd, 2, 32) { if (TID == 0 || TID == 31) AT(TID); }
CASE(elseOfLeader, 31, 32) { if (TID == 0) out[0] = 1; else AT(TID); }
CASE(columnLeaders, 2, 16, 16) { if (threadIdx.x == 0) AT(threadIdx.y); }
CASE(boundedData, 4, 128) { unsigned v = in[TID] & 7; if (v < 4) AT(v); }
CASE(threeArms, 3, 128) { int v = in[TID], i; if (v < 80) i = 1; else if (v < 160) i = n; else i = 200; AT(i); }
CASE(fourCases, 4, 128) { int i; switch (TID & 3) { case 0: i = 5; break; case 1: i = 9; break; case 2: i = n; break; default: i = 0; } AT(i); }
CASE(twoFlags, 4, 128) { int i = 0; if (in[TID] & 1) i += 1; if (in[TID] & 2) i += 2; AT(i); }
CASE(countedInLoop, 5, 128) { int c = 0; for (int i = 0; i < 4; ++i) if (in[TID] >> i & 1) ++c; AT(c); }
CASE(foundInLoop, 5, 128) { int i = 0; for (; i < 4; ++i) if (in[TID] >> i & 1) break; AT(i); }
CASE(raggedByLane, 4, 128) { int i = 0; while (i < (TID & 3)) ++i; AT(i); }
CASE(raggedStart, 2, 128) { for (int i = TID & 1; i < n; i += 2) AT(i); }
CASE(raggedStep, 2, 128) { for (int i = 0; i < n; i += 1 + (TID & 1)) AT(i); }
CASE(laterIteration, 32, 128) { int k = 0; for (int i = 0; i < n; ++i) { AT(k); k = TID; } }
CASE(skippedIncrement, 32, 128) { int k = 0; for (int i = 0; i < n; ++i) { if (i < TID) continue; AT(k++); } }
CASE(shortStridedLoop, 9, 128) { for (int i = TID; i < 9; i += blockDim.x) AT(i); }
CASE(jumps, 2, 128) { int i = 0; if (in[TID] & 1) goto read; i = n; read: AT(i); }
CASE(argumentMinimum, 3, 128) { int best = 0; for (int i = 1; i < 3; ++i) if (in[TID + i * 128] < in[TID + best * 128]) best = i; AT(best); }
