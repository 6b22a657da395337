// The size of a pointer covers two elements of four.
//
// RUN: %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Expect.cuh"

__constant__ int Table[4];
const int Sevens[4] = {7, 7, 7, 7};

__global__ void peek(int *Result, int Index) { *Result = Table[Index]; }

void upload(const int *Values) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: cudaMemcpyToSymbol copies 8 bytes, the size of the pointer type 'const int *' and not of what it points to [cmem-symbol-call]
  EXPECT_SUCCESS(cudaMemcpyToSymbol(Table, Values, sizeof Values));
}

int main() {
  int *Result = newResult();
  upload(Sevens);
  peek<<<1, 1>>>(Result, 1);
  EXPECT(fetch(Result) == 7);
  peek<<<1, 1>>>(Result, 2);
  EXPECT(fetch(Result) == 0);
}
