// A variable, and kernels slow enough to make a race come out wrong every time.

#pragma once

#include "Expect.cuh"

__constant__ int Value;

__device__ inline void spin() {
  for (long long Start = clock64(); clock64() - Start < 200000000;) {
  }
}

__global__ void delay() { spin(); }
__global__ void readAtOnce(int *Result) { *Result = Value; }
__global__ void readLate(int *Result) {
  spin();
  *Result = Value;
}

/// A kernel's first launch would wait for the other streams.
inline void loadKernels() {
  cudaFuncAttributes Unused;
  cudaFuncGetAttributes(&Unused, delay);
  cudaFuncGetAttributes(&Unused, readAtOnce);
  cudaFuncGetAttributes(&Unused, readLate);
}

inline cudaStream_t newStream(unsigned Flags = cudaStreamNonBlocking) {
  cudaStream_t Stream;
  EXPECT_SUCCESS(cudaStreamCreateWithFlags(&Stream, Flags));
  return Stream;
}

inline int await(const int *Result) {
  EXPECT_SUCCESS(cudaDeviceSynchronize());
  return fetch(Result);
}
