// The address of a __device__ variable is no symbol either.
// RUN: %exits 1 %cmem-tidy --checks=-cmem-unfilled %s -- -rdc=false | %only

#include "Inputs/Expect.cuh"

__device__ int Table[4];

int main() {
  int *Result = newResult();
  const int Sevens[4] = {7, 7, 7, 7};
  // CHECK: :[[@LINE+1]]:{{.*}} error: cudaMemcpyToSymbol fails with 'invalid device symbol': it is given a pointer to 'Table'
  cudaError_t Status = cudaMemcpyToSymbol(&Table, Sevens, sizeof Sevens);
  EXPECT_STATUS(Status, "invalid device symbol");
}
