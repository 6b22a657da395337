// Indices and pointers that pass through memory and calls.
// RUN: %python %S/Inputs/judge.py %cmem-tidy %s

#include "Inputs/Case.cuh"

struct Pair { int First, Second; };
struct Row { int Key; int Values[3]; };
__constant__ Row rows[64];
__constant__ int grid[16][8], few[6], other[64];
__device__ int counter, setting = 5;

__device__ __noinline__ int twice(int i) { return 2 * i; }
__device__ __noinline__ int second(int, int i) { return i; }
__device__ __noinline__ Pair split(int i) { return {i / 32, i % 32}; }
__device__ __noinline__ void setBoth(int *a, int *b, int n) { *a = n; *b = threadIdx.x; }
__device__ int steps(int i) { return i < 2 ? 0 : 1 + steps(i / 2); }
__device__ int thrice(int i) { return 3 * i; }
__device__ int (*choices[])(int) = {twice, thrice};
struct Base { __device__ virtual int pick(int n) const { return n; } };
struct ByLane : Base { __device__ int pick(int) const override { return threadIdx.x & 3; } };
struct View { const int *Data; int Stride; __device__ const int &operator[](int i) const { return Data[i * Stride]; } };

CASE(uniformArray, 1, 128) { int a[4]; for (int i = 0; i < 4; ++i) a[i] = n + i; AT(a[n & 3]); }
CASE(longUniformArray, 1, 128) { int a[100]; for (int i = 0; i < n; ++i) a[i] = in[i]; AT(a[n / 2]); }
CASE(uniformElement, 1, 128) { int a[2] = {TID, n}; AT(a[1]); }
CASE(equalElements, 1, 128) { int a[2] = {n, n}; AT(a[TID & 1]); }
CASE(uniformStore, 1, 128) { int a[4] = {}; a[n & 3] = n; AT(a[in[0] & 3]); }
CASE(uniformField, 1, 128) { Pair p[2] = {{TID, n}, {TID, 3}}; AT(p[n & 1].Second); }
CASE(copiedStruct, 1, 128) { Pair p = {TID, n}, q; memcpy(&q, &p, sizeof p); AT(q.Second); }
CASE(punned, 1, 128) { union { int I; unsigned char B[4]; } u = {n}; AT(u.B[n & 3]); }
CASE(sharedByBlock, 1, 128) { __shared__ int s[128]; s[TID] = in[TID]; __syncthreads(); AT(s[n]); }
CASE(sharedByWarp, 1, 128) { __shared__ int s[4]; if (TID % 32 == 0) s[TID / 32] = in[TID]; __syncthreads(); AT(s[TID / 32]); }
CASE(sharedTicket, 1, 128) { __shared__ int s; if (!TID) s = atomicAdd(&counter, 1) & 255; __syncthreads(); AT(s); }
CASE(deviceVariable, 1, 128) { AT(setting); }
CASE(calledWithUniform, 1, 128) { AT(twice(n)); }
CASE(ignoredArgument, 1, 128) { AT(second(TID, n)); }
CASE(uniformResultField, 1, 128) { AT(split(TID).First); }
CASE(uniformOutParameter, 1, 128) { int a, b; setBoth(&a, &b, n); AT(a); }
CASE(uniformRecursion, 1, 128) { AT(steps(n)); }
CASE(uniformFunctionPointer, 1, 128) { AT(choices[n & 1](n)); }
CASE(uniformVirtual, 1, 128) { Base b; const Base &r = b; AT(r.pick(n)); }
CASE(uniformView, 1, 128) { View v{table, 2}; out[GID] = READ(v[n]); }
CASE(uniformTable, 1, 128) { const int *p = n & 1 ? table : other; out[GID] = READ(p[3]); }
CASE(backAgain, 1, 128) { const int *p = table + TID; out[GID] = READ(p[-TID]); }
CASE(uniformCapture, 1, 128) { int i = n, j = TID; auto f = [&] { out[j] = READ(table[i]); }; f(); }
CASE(bindings, 1, 128) { auto [warp, lane] = split(TID); AT(warp); }
CASE(rangeFor, 1, 128) { for (const int &v : few) out[GID] += READ(v); }

CASE(laneElement, 32, 128) { int a[2] = {TID, n}; AT(a[n & 1]); }
CASE(pickedByLane, 4, 128) { int a[4] = {n, 1, 200, 300}; AT(a[TID & 3]); }
CASE(pickedByData, 3, 128) { int a[3] = {n, 1, 200}; AT(a[in[TID] % 3]); }
CASE(storedByLane, 2, 128) { int a[4] = {}; a[TID & 3] = n; AT(a[0]); }
CASE(storedUnderGuard, 2, 128) { int a[4] = {}; if (in[TID] & 1) a[n & 3] = n; AT(a[n & 3]); }
CASE(sharedByLane, 32, 128) { __shared__ int s[128]; s[TID] = in[TID]; __syncthreads(); AT(s[127 - TID]); }
CASE(sharedByHalf, 2, 128) { __shared__ int s[128]; s[TID] = in[TID]; __syncthreads(); AT(s[TID / 16]); }
CASE(sharedAtomic, 32, 128) { __shared__ int s; s = 0; __syncthreads(); AT(atomicAdd(&s, 1)); }
CASE(maskedAtomic, 4, 128) { AT(atomicAdd(&counter, 1) & 3); }
CASE(calledWithLane, 4, 128) { AT(twice(TID & 3)); }
CASE(laneResultField, 32, 128) { AT(split(TID).Second); }
CASE(laneOutParameter, 32, 128) { int a, b; setBoth(&a, &b, n); AT(b); }
CASE(laneRecursion, 2, 128) { AT(steps(TID & 1 ? 8 : 2)); }
CASE(laneFunctionPointer, 2, 128) { int i = choices[TID & 1](n); __syncwarp(); AT(i); }
CASE(laneVirtual, 4, 128) { Base b; ByLane l; const Base &r = n & 1 ? b : l; AT(r.pick(n)); }
CASE(laneView, 32, 128) { View v{table, 2}; out[GID] = READ(v[TID]); }
CASE(shortTable, 6, 128) { int i = in[TID]; out[GID] = READ(few[i % 6]); }
CASE(rowByLane, 4, 128) { out[GID] = READ(grid[TID & 3][n & 7]); }
CASE(rowAndColumn, 8, 128) { out[GID] = READ(grid[TID & 3][TID >> 4 & 1]); }
CASE(innerArray, 3, 128) { out[GID] = READ(rows[n & 63].Values[TID % 3]); }
CASE(bytes, 32, 128) { out[GID] = READ(((const char *)table)[TID]); }
CASE(vectors, 8, 128) { out[GID] = READ(((const int2 *)rows)[TID / 4]).x; }
GENERIC(throughInteger, 32, 128) { out[GID] = READ(*(const int *)((size_t)table + 4 * TID)); }
GENERIC(pointerArray, 2, 128) { const int *p[] = {table, other}; out[GID] = READ(p[TID & 1][n & 63]); }
GENERIC(constantOrGlobal, 8, 128) { const int *p = n & 1 ? table : in; out[GID] = READ(p[TID & 7]); }
