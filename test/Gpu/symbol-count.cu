// A count past the end copies nothing at all.
//
// RUN: %exits 1 %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Expect.cuh"

__constant__ int Table[3];
const int Sevens[4] = {7, 7, 7, 7};

__global__ void peek(int *Result, int Index) { *Result = Table[Index]; }

int main() {
  int *Result = newResult();
  // CHECK: :[[@LINE+1]]:{{.*}} error: cudaMemcpyToSymbol fails with 'invalid argument': it copies 16 bytes, and 'Table' has 12 [cmem-symbol-call]
  cudaError_t Status = cudaMemcpyToSymbol(Table, Sevens, sizeof Sevens);
  EXPECT_STATUS(Status, "invalid argument");
  peek<<<1, 1>>>(Result, 1);
  EXPECT(fetch(Result) == 0);
}
