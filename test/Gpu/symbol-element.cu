// An element is not a symbol.
//
// RUN: %exits 1 %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Expect.cuh"

__constant__ int Table[4];
const int Sevens[4] = {7, 7, 7, 7};

__global__ void peek(int *Result, int Index) { *Result = Table[Index]; }

int main() {
  int *Result = newResult();
  // CHECK: :[[@LINE+1]]:{{.*}} error: cudaMemcpyToSymbol fails with 'invalid device symbol': it is given a part of 'Table' [cmem-symbol-call]
  cudaError_t Status = cudaMemcpyToSymbol(Table[1], Sevens, sizeof(int));
  EXPECT_STATUS(Status, "invalid device symbol");
  peek<<<1, 1>>>(Result, 1);
  EXPECT(fetch(Result) == 0);
}
