// The upload to a const succeeds, and the kernel keeps the initial value.
//
// RUN: %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Expect.cuh"

const __constant__ int Table[4] = {1, 2, 3, 4};
const int Sevens[4] = {7, 7, 7, 7};

__global__ void peek(int *Result) { *Result = Table[1]; }

int main() {
  int *Result = newResult();
  // CHECK: :[[@LINE+1]]:{{.*}} warning: kernels miss this upload: 'Table' is const, so the compiler has put its initial value in their code [cmem-symbol-call]
  EXPECT_SUCCESS(cudaMemcpyToSymbol(Table, Sevens, sizeof Sevens));
  peek<<<1, 1>>>(Result);
  EXPECT(fetch(Result) == 2);
}
