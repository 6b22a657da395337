// An upload cannot go to the host.
// RUN: %exits 1 %cmem-tidy --checks=-cmem-unfilled %s -- -rdc=false | %only

#include "Inputs/Expect.cuh"

__constant__ int Table[4];

__global__ void peek(int *Result, int Index) { *Result = Table[Index]; }

int main() {
  int *Result = newResult();
  const int Sevens[4] = {7, 7, 7, 7};
  // CHECK: :[[@LINE+1]]:{{.*}} error: cudaMemcpyToSymbol fails with 'invalid copy direction for memcpy'
  cudaError_t Status = cudaMemcpyToSymbol(Table, Sevens, sizeof Sevens, 0, cudaMemcpyDeviceToHost);
  EXPECT_STATUS(Status, "invalid copy direction for memcpy");
  peek<<<1, 1>>>(Result, 0);
  EXPECT(fetch(Result) == 0);
}
