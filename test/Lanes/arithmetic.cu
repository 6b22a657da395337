// Indices that are computed from the thread index and from data.
// RUN: %python %S/Inputs/judge.py %cmem-tidy %s

#include "Inputs/Case.cuh"

CASE(globalWarp, 1, 128) { AT(GID / 32); }
CASE(globalWarpSize, 1, 128) { AT(GID / warpSize); }
CASE(warpBase, 1, 128) { AT(threadIdx.x & ~31); }
CASE(minusLane, 1, 128) { AT(threadIdx.x - (threadIdx.x & 31)); }
CASE(minusRemainder, 1, 128) { AT(TID - TID % 32); }
CASE(globalMinusLocal, 1, 128) { AT(GID - TID); }
CASE(blockOfGlobal, 1, 128) { AT(GID / blockDim.x); }
CASE(twoWarps, 1, 256) { AT(threadIdx.x / 64); }
CASE(threeWarps, 1, 192) { AT(threadIdx.x / 96); }
CASE(warpParity, 1, 128) { AT((threadIdx.x >> 5) & 1); }
CASE(highBit, 1, 128) { AT(threadIdx.x & 64); }
CASE(timesZero, 1, 128) { AT(in[TID] * 0 + n); }
FIXED(xorSelf, 1, 128) { int v = in[TID]; AT(v ^ v); }
CASE(addThenSubtract, 1, 128) { int v = n + TID; AT(v - TID); }
CASE(addThenSubtractData, 1, 128) { int v = in[TID]; AT(n + v - v); }
CASE(shiftedOut, 1, 128) { AT((threadIdx.x << 5) & 31); }
CASE(multipleOfModulus, 1, 128) { AT((threadIdx.x * 4) % 4); }
CASE(beyondBlock, 1, 128) { AT(threadIdx.x / 200); }
FIXED(saturated, 1, 128) { AT(min(threadIdx.x + 8, 8U)); }
CASE(warpCompare, 1, 128) { AT(threadIdx.x < 64); }
CASE(warpSelect, 1, 128) { AT(threadIdx.x < 64 ? n : 3); }
CASE(byteShiftedOut, 1, 128) { AT((unsigned char)in[TID] >> 8); }
CASE(mathOfUniform, 1, 128) { AT(int(fabsf(sinf(n)) * expf(2.f) + powf(n, .5f))); }
CASE(doubleMath, 1, 128) { AT(int(fmod(log(double(n)), 3.) + erf(n * .5))); }
CASE(outParameters, 1, 128) { float s, c; sincosf(n, &s, &c); AT(int(8 + 4 * s + c)); }
CASE(exponent, 1, 128) { int e; frexpf(n, &e); AT(e); }
CASE(bitsOfUniform, 1, 128) { AT(__ffs(n) + __clz(n) + (__byte_perm(n, n, 0x123) & 3)); }
CASE(roundedUniform, 1, 128) { AT(__float2int_rn(n * .3f) + __umulhi(n, 1 << 30)); }
CASE(wideWarp, 1, 128) { size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x; AT(i / 32); }
CASE(mul24Warp, 1, 128) { AT((__umul24(blockIdx.x, blockDim.x) + threadIdx.x) >> 5); }
CASE(loadedByWarp, 1, 128) { AT(in[GID / 32]); }
CASE(loadedTwice, 1, 128) { AT(in[in[blockIdx.x]]); }
CASE(loadedReadOnly, 1, 128) { AT(__ldg(in + n)); }
CASE(loadedVolatile, 1, 128) { AT(((const volatile int *)in)[n]); }
CASE(loadedVector, 1, 128) { int4 v = ((const int4 *)in)[blockIdx.x]; AT(v.x + v.w); }
CASE(scaledWarp, 1, 128) { AT((n * 32 + TID) / 32); }
CASE(floatWarp, 1, 128) { AT(int(floorf(threadIdx.x / 32.f))); }

CASE(halfWarp, 2, 128) { AT(threadIdx.x / 16); }
CASE(third, 12, 128) { AT(threadIdx.x / 3); }
CASE(straddles, 2, 128) { AT(threadIdx.x / 48); }
CASE(offsetWarp, 2, 128) { AT((threadIdx.x + 1) / 32); }
CASE(unknownOffsetWarp, 2, 128) { AT((TID + n) / 32); }
CASE(unknownOffsetEighth, 5, 128) { AT((TID + n) / 8); }
CASE(unknownOffsetMask, 8, 128) { AT((TID + n) & 7); }
CASE(globalRemainder, 5, 128) { AT(GID % 5); }
CASE(evenRemainder, 4, 128) { AT((threadIdx.x * 2) % 8); }
CASE(squares, 3, 128) { AT((threadIdx.x * threadIdx.x) % 8); }
CASE(sparseMask, 4, 128) { AT(threadIdx.x & 0x11); }
CASE(orMask, 8, 128) { AT(threadIdx.x | 3); }
CASE(reversed, 32, 128) { AT(blockDim.x - 1 - threadIdx.x); }
CASE(mirrored, 17, 32) { AT(abs(TID - 16)); }
CASE(bitCount, 6, 32) { AT(__popc(threadIdx.x)); }
CASE(compared, 2, 128) { AT(threadIdx.x < 7); }
CASE(floatIndex, 8, 128) { AT(int(threadIdx.x * .25f)); }
CASE(dataBit, 2, 128) { AT(in[TID] & 1); }
CASE(dataRemainder, 7, 128) { AT(unsigned(in[TID]) % 7); }
CASE(dataTopBits, 4, 128) { AT((unsigned char)in[TID] >> 6); }
CASE(dataSign, 2, 128) { AT(in[TID] > 127); }
CASE(dataSumOfBits, 3, 128) { AT((in[TID] & 1) + (in[TID + 128] & 1)); }
CASE(dataScaledAndShifted, 4, 128) { AT(n + 3 * (in[TID] & 3)); }
CASE(dataByQuarter, 4, 128) { AT(in[TID / 8]); }
CASE(dataByParity, 2, 128) { AT(in[TID & 1]); }
CASE(dataClamped, 6, 128) { AT(max(0, min(in[TID] / 32 - 1, 5))); }
CASE(dataShiftedByUniform, 4, 128) { AT((in[TID] >> (n & 3)) & 3); }
CASE(mathOfLane, 2, 128) { AT(int(expf(threadIdx.x & 1))); }
