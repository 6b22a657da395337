// cudaMalloc sets the host's stand-in.
// RUN: %cmem-tidy --checks=-cmem-unfilled %s -- -rdc=false | %only

#include "Inputs/Expect.cuh"

__constant__ int *Samples;

__global__ void peek(int *Result, int) { *Result = Samples == nullptr; }

int main() {
  int *Result = newResult();
  // CHECK: :[[@LINE+1]]:{{.*}} warning: cudaMalloc sets the host's stand-in for 'Samples'
  cudaError_t Status = cudaMalloc(&Samples, 64);
  EXPECT_SUCCESS(Status);
  peek<<<1, 1>>>(Result, 0);
  EXPECT(fetch(Result) == 1);
}
