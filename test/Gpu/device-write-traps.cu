// Where the compiler sees that the store is to a constant, it puts a trap.
// RUN: %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Expect.cuh"

__constant__ int Table[4] = {1};

__device__ void bump(int *Cells) { Cells[0] += 1; }

__global__ void step(int *Result) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: device code stores to the constant 'Table'; optimised, the kernel traps or the store is lost
  bump(Table);
  *Result = Table[0];
}

int main() {
  int *Result = newResult();
  step<<<1, 1>>>(Result);
  EXPECT(cudaDeviceSynchronize() == cudaErrorLaunchFailure);
}
