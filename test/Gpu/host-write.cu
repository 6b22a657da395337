// Kernels do not see what the host assigns.
//
// RUN: %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Expect.cuh"

__constant__ int Table[4] = {1, 2, 3, 4};

__global__ void peek(int *Result, int Index) { *Result = Table[Index]; }

int main() {
  int *Result = newResult();
  // CHECK: :[[@LINE+1]]:{{.*}} warning: host code writes its own stand-in for 'Table', which kernels never see [cmem-host-access]
  Table[1] = 7;
  peek<<<1, 1>>>(Result, 1);
  EXPECT(fetch(Result) == 2);
}
