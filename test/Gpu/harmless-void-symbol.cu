// A 'const void *' to the variable selects the C function, which takes it.
//
// RUN: %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Expect.cuh"

// CHECK: Banks
__constant__ int Table[4];
const int Sevens[4] = {7, 7, 7, 7};

__global__ void peek(int *Result, int Index) { *Result = Table[Index]; }

int main() {
  int *Result = newResult();
  EXPECT_SUCCESS(cudaMemcpyToSymbol((const void *)&Table, Sevens, 16));
  peek<<<1, 1>>>(Result, 1);
  EXPECT(fetch(Result) == 7);
}
