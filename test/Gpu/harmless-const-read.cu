// The host's stand-in for a const variable has the initial value too.
//
// RUN: %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Expect.cuh"

// CHECK: Banks
const __constant__ int Table[4] = {1, 2, 3, 4};
const __constant__ int Scalar = 5;

__global__ void peek(int *Result, int Index) {
  *Result = Table[Index] % Scalar;
}

int main() {
  int *Result = newResult();
  peek<<<1, 1>>>(Result, 1);
  EXPECT(fetch(Result) == 2);
  // Volatile, so that the host reads memory and not a folded literal.
  volatile int Index = 1;
  EXPECT(Table[Index] == 2);
  EXPECT(Scalar == 5);
}
