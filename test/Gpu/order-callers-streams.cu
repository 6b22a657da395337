// A function uploads in its caller's stream. The tool is not shown the caller.
// RUN: %cmem-tidy %s -- -rdc=false -DLIBRARY | %only

#include "Inputs/Race.cuh"

void apply(int Given, int *Result, cudaStream_t Stream) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: two calls of 'apply' share 'Value'
  cudaMemcpyToSymbolAsync(Value, &Given, sizeof Value, 0, cudaMemcpyHostToDevice, Stream);
  readLate<<<1, 1, 0, Stream>>>(Result);
}

#ifndef LIBRARY
int main() {
  int *First = newResult(), *Second = newResult();
  loadKernels();
  apply(1, First, newStream());
  apply(2, Second, newStream());
  EXPECT(await(First) == 2);
}
#endif
