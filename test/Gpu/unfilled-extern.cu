// Without -rdc, an extern declaration is a variable of its own.
//
// RUN: %cmem-tidy %s %S/Inputs/unfilled-extern.cu -- -rdc=false | %only

#include "Inputs/Expect.cuh"

// CHECK: :[[@LINE+1]]:{{.*}} warning: nothing fills the copy of 'Table' in {{.*}}unfilled-extern.cu, so kernels there read zeros [cmem-unfilled]
extern __constant__ int Table[4];
int uploadElsewhere();

__global__ void peek(int *Result, int Index) { *Result = Table[Index]; }

int main() {
  int *Result = newResult();
  EXPECT(uploadElsewhere() == 7);
  peek<<<1, 1>>>(Result, 1);
  EXPECT(fetch(Result) == 0);
}
