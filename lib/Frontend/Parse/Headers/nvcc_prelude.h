// What nvcc gives every CUDA source. A project's -D can take any name that is
// not reserved, so none is used here or in nvcc_functions.h.
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef __cmem_prelude
#define __cmem_prelude

// Before the C++ library, which would keep it from defining its macros.
#include <ctype.h>

// Clang's headers and CCCL want what cuda.h defines. The project never sees it.
#ifndef CUDA_VERSION
#define CUDA_VERSION __cmem_cuda_version
#endif
// On the host's side cuRAND declares these two again, with nvcc's types.
#ifndef __CUDA_ARCH__
#define threadIdx __cmem_threadIdx
#define blockDim __cmem_blockDim
#endif
#define cuuint32_t unsigned
#include "nvcc_runtime.h"
#undef cuuint32_t
#ifndef __CUDA_ARCH__
#undef threadIdx
#undef blockDim
extern const __device__ uint3 threadIdx;
extern const __device__ dim3 blockDim;
#endif

#include <assert.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <time.h>
#include <utility>

#include "nvcc_functions.h"

#undef __CUDACC__
#define __CUDACC__ 1
#define __CUDACC_VER__ "no longer supported"

// The int overloads exist for the device alone in Clang's headers.
inline int min(int _A, int _B) { return _A < _B ? _A : _B; }
inline int max(int _A, int _B) { return _A > _B ? _A : _B; }
#define _CMEM_HOST_EXTREMES(_T, _Least, _Most)                                 \
  inline _T _Least(_T _A, _T _B) { return _A < _B ? _A : _B; }                 \
  inline _T _Most(_T _A, _T _B) { return _A > _B ? _A : _B; }
_CMEM_HOST_EXTREMES(unsigned, umin, umax)
_CMEM_HOST_EXTREMES(long long, llmin, llmax)
_CMEM_HOST_EXTREMES(unsigned long long, ullmin, ullmax)
_CMEM_HOST_EXTREMES(unsigned, min, max)
_CMEM_HOST_EXTREMES(long, min, max)
_CMEM_HOST_EXTREMES(unsigned long, min, max)
_CMEM_HOST_EXTREMES(long long, min, max)
_CMEM_HOST_EXTREMES(unsigned long long, min, max)
_CMEM_HOST_EXTREMES(float, min, max)
_CMEM_HOST_EXTREMES(double, min, max)
#undef _CMEM_HOST_EXTREMES

#define _CMEM_HOST_MIXED(_R, _S, _T)                                           \
  inline _R min(_S _A, _T _B) { return min((_R)_A, (_R)_B); }                  \
  inline _R min(_T _A, _S _B) { return min((_R)_A, (_R)_B); }                  \
  inline _R max(_S _A, _T _B) { return max((_R)_A, (_R)_B); }                  \
  inline _R max(_T _A, _S _B) { return max((_R)_A, (_R)_B); }
_CMEM_HOST_MIXED(unsigned, int, unsigned)
_CMEM_HOST_MIXED(unsigned long, long, unsigned long)
_CMEM_HOST_MIXED(unsigned long long, long long, unsigned long long)
_CMEM_HOST_MIXED(double, float, double)
#undef _CMEM_HOST_MIXED

#ifdef __block_size__
#undef __block_size__
#define __cmem_list(...) __VA_ARGS__
#define __block_size__(_Block, ...)                                            \
  __attribute__((annotate("cmem.block-size", __cmem_list _Block)))
#endif

// nvcc takes it before the star too.
#define __restrict__

#endif
