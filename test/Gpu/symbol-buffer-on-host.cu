// Nor can it take host memory for the device's.
// RUN: %exits 1 %cmem-tidy --checks=-cmem-unfilled %s -- -rdc=false | %only

#include "Inputs/Expect.cuh"

__constant__ int Table[4];

__global__ void peek(int *Result, int Index) { *Result = Table[Index]; }

int main() {
  int *Result = newResult();
  const int Sevens[4] = {7, 7, 7, 7};
  // CHECK: :[[@LINE+1]]:{{.*}} error: cudaMemcpyToSymbol fails with 'invalid argument': 'Sevens' is on the host
  cudaError_t Status = cudaMemcpyToSymbol(Table, Sevens, sizeof Sevens, 0, cudaMemcpyDeviceToDevice);
  EXPECT_STATUS(Status, "invalid argument");
  peek<<<1, 1>>>(Result, 0);
  EXPECT(fetch(Result) == 0);
}
