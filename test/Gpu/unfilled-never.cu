// A variable that nothing fills.
//
// RUN: %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Expect.cuh"

// CHECK: :[[@LINE+1]]:{{.*}} warning: nothing initialises or uploads 'Table', so kernels read zeros [cmem-unfilled]
__constant__ int Table[4];

__global__ void peek(int *Result, int Index) { *Result = Table[Index]; }

int main() {
  int *Result = newResult();
  peek<<<1, 1>>>(Result, 1);
  EXPECT(fetch(Result) == 0);
}
