// A pinned source is read when the copy runs.
// RUN: %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Race.cuh"

int main() {
  int *Result = newResult(), *Pinned;
  cudaMallocHost(&Pinned, sizeof(int));
  loadKernels();
  cudaStream_t Stream = newStream();
  delay<<<1, 1, 0, Stream>>>();
  *Pinned = 1;
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the pinned source of this upload of 'Value' is rewritten
  cudaMemcpyToSymbolAsync(Value, Pinned, sizeof Value, 0, cudaMemcpyHostToDevice, Stream);
  readAtOnce<<<1, 1, 0, Stream>>>(Result);
  *Pinned = 2;
  EXPECT(await(Result) == 2);
}
