// A count in elements copies a part.
// RUN: %cmem-tidy --checks=-cmem-unfilled %s -- -rdc=false | %only

#include "Inputs/Expect.cuh"

__constant__ int Table[4];

__global__ void peek(int *Result, int Index) { *Result = Table[Index]; }

int main() {
  int *Result = newResult();
  const int Sevens[4] = {7, 7, 7, 7};
  // CHECK: :[[@LINE+1]]:{{.*}} warning: cudaMemcpyToSymbol copies 4 bytes, not that many elements of 'Table'
  cudaError_t Status = cudaMemcpyToSymbol(Table, Sevens, 4);
  EXPECT_SUCCESS(Status);
  peek<<<1, 1>>>(Result, 1);
  EXPECT(fetch(Result) == 0);
}
