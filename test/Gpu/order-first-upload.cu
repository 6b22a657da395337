// A kernel that comes before the first upload reads zero.
// RUN: %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Race.cuh"

int main() {
  int *Result = newResult(), Seven = 7;
  readAtOnce<<<1, 1>>>(Result);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: kernel 'readAtOnce' runs before this first upload of 'Value'
  cudaMemcpyToSymbol(Value, &Seven, sizeof Seven);
  EXPECT(await(Result) == 0);
}
