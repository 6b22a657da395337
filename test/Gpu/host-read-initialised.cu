// Without const, the host does not see the initial value either.
//
// RUN: %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Expect.cuh"

__constant__ int Table[4] = {1, 2, 3, 4};

__global__ void peek(int *Result, int Index) { *Result = Table[Index]; }

int main() {
  int *Result = newResult();
  peek<<<1, 1>>>(Result, 1);
  EXPECT(fetch(Result) == 2);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: host code reads its own stand-in for 'Table', not the device's value [cmem-host-access]
  int Seen = Table[1];
  EXPECT(Seen == 0);
}
