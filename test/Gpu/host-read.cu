// The host does not see what was uploaded.
//
// RUN: %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Expect.cuh"

__constant__ int Table[4];
const int Sevens[4] = {7, 7, 7, 7};

__global__ void peek(int *Result, int Index) { *Result = Table[Index]; }

int main() {
  int *Result = newResult();
  EXPECT_SUCCESS(cudaMemcpyToSymbol(Table, Sevens, sizeof Sevens));
  peek<<<1, 1>>>(Result, 1);
  EXPECT(fetch(Result) == 7);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: host code reads its own stand-in for 'Table', not the device's value [cmem-host-access]
  int Seen = Table[1];
  EXPECT(Seen == 0);
}
