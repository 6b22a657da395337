// A synchronous upload of more than 64 KB of pageable memory returns before it has arrived.
// RUN: %cmem-tidy --checks=-cmem-unfilled %s -- -rdc=false | %only
// RUN: %cmem-tidy --checks=-cmem-unfilled %s -- -rdc=false -DCOUNT=16384 | %only --check-prefix=SMALL
// SMALL: No findings

#include "Inputs/Race.cuh"

#ifndef COUNT
#define COUNT (1 << 18)
#endif
__device__ int Large[COUNT];
__global__ void readLast(int *Result) { *Result = Large[COUNT - 1]; }

int main() {
  int *Result = newResult();
  cudaFuncAttributes Unused;
  cudaFuncGetAttributes(&Unused, readLast);
  cudaStream_t Stream = newStream();
  char *Pinned, *Target;
  cudaMallocHost(&Pinned, 1 << 28);
  cudaMalloc(&Target, 1 << 28);
  cudaMemcpyAsync(Target, Pinned, 1 << 28, cudaMemcpyHostToDevice, newStream());
  int Values[COUNT];
  Values[COUNT - 1] = 7;
  // CHECK: :[[@LINE+1]]:{{.*}} warning: kernel 'readLast' can overtake this upload of 'Large'
  cudaMemcpyToSymbol(Large, Values, sizeof Large);
  readLast<<<1, 1, 0, Stream>>>(Result);
  EXPECT(await(Result) == 0);
}
