// What nvcc gives every CUDA source and Clang does not. Comes after Clang's own
// CUDA wrapper and before the user's code.
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CMEM_NVCC_PRELUDE_H
#define CMEM_NVCC_PRELUDE_H
#pragma clang system_header

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <time.h>

#include "nvcc_functions.h"

// The int overloads exist for the device alone in Clang's headers.
inline int min(int A, int B) { return A < B ? A : B; }
inline int max(int A, int B) { return A > B ? A : B; }
#define CMEM_HOST_EXTREMES(T, Least, Most)                                     \
  inline T Least(T A, T B) { return A < B ? A : B; }                           \
  inline T Most(T A, T B) { return A > B ? A : B; }
CMEM_HOST_EXTREMES(unsigned, umin, umax)
CMEM_HOST_EXTREMES(long long, llmin, llmax)
CMEM_HOST_EXTREMES(unsigned long long, ullmin, ullmax)
CMEM_HOST_EXTREMES(unsigned, min, max)
CMEM_HOST_EXTREMES(long, min, max)
CMEM_HOST_EXTREMES(unsigned long, min, max)
CMEM_HOST_EXTREMES(long long, min, max)
CMEM_HOST_EXTREMES(unsigned long long, min, max)
CMEM_HOST_EXTREMES(float, min, max)
CMEM_HOST_EXTREMES(double, min, max)
#undef CMEM_HOST_EXTREMES

#define CMEM_HOST_MIXED(R, S, T)                                               \
  inline R min(S A, T B) { return min((R)A, (R)B); }                           \
  inline R min(T A, S B) { return min((R)A, (R)B); }                           \
  inline R max(S A, T B) { return max((R)A, (R)B); }                           \
  inline R max(T A, S B) { return max((R)A, (R)B); }
CMEM_HOST_MIXED(unsigned, int, unsigned)
CMEM_HOST_MIXED(unsigned long, long, unsigned long)
CMEM_HOST_MIXED(unsigned long long, long long, unsigned long long)
CMEM_HOST_MIXED(double, float, double)
#undef CMEM_HOST_MIXED

#ifdef __block_size__
#undef __block_size__
#define __cmem_list(...) __VA_ARGS__
#define __block_size__(Block, ...)                                             \
  __attribute__((annotate("cmem.block-size", __cmem_list Block)))
#endif

// nvcc takes it before the star too.
#define __restrict__

#define __cmem_sh_ __attribute__((annotate("cmem.shared")))

#endif // CMEM_NVCC_PRELUDE_H
