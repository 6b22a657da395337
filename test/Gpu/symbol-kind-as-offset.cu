// The kind is 1, so the data land one byte late.
// RUN: %cmem-tidy --checks=-cmem-unfilled %s -- -rdc=false | %only

#include "Inputs/Expect.cuh"

__constant__ int Table[4];

__global__ void peek(int *Result, int Index) { *Result = Table[Index]; }

int main() {
  int *Result = newResult();
  const int Sevens[4] = {7, 7, 7, 7};
  // CHECK: :[[@LINE+1]]:{{.*}} warning: cudaMemcpyToSymbol takes the kind of copy for the offset, and starts 1 byte into 'Table'
  cudaError_t Status = cudaMemcpyToSymbol(Table, Sevens, sizeof(int), cudaMemcpyHostToDevice);
  EXPECT_SUCCESS(Status);
  peek<<<1, 1>>>(Result, 0);
  EXPECT(fetch(Result) == 7 << 8);
}
