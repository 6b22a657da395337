// Each unit has its own copy of a header's variable.
//
// RUN: %cmem-tidy %s %S/Inputs/unfilled-header-copy.cu -- -rdc=false | %only

#include "Inputs/Expect.cuh"

// CHECK: Table.cuh:1:{{.*}} warning: nothing fills the copy of 'Table' in {{.*}}unfilled-header-copy.cu, so kernels there read zeros [cmem-unfilled]
#include "Inputs/Table.cuh"

__global__ void peek(int *Result, int Index) { *Result = Table[Index]; }

int main() {
  int *Result = newResult();
  EXPECT(uploadElsewhere() == 7);
  peek<<<1, 1>>>(Result, 1);
  EXPECT(fetch(Result) == 0);
}
