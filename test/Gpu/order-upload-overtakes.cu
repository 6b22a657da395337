// A synchronous upload does not wait for a non-blocking stream.
// RUN: %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Race.cuh"

int main() {
  int *Result = newResult(), Old = 1, New = 2;
  cudaMemcpyToSymbol(Value, &Old, sizeof Old);
  readLate<<<1, 1, 0, newStream()>>>(Result);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: this upload of 'Value' can overtake kernel 'readLate'
  cudaMemcpyToSymbol(Value, &New, sizeof New);
  EXPECT(await(Result) == New);
}
