// A kernel does not wait for an upload in another stream.
// RUN: %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Race.cuh"

int main() {
  int *Result = newResult(), *Pinned;
  cudaMallocHost(&Pinned, sizeof(int));
  *Pinned = 7;
  loadKernels();
  cudaStream_t Copies = newStream();
  delay<<<1, 1, 0, Copies>>>();
  // CHECK: :[[@LINE+1]]:{{.*}} warning: kernel 'readAtOnce' can overtake this upload of 'Value'
  cudaMemcpyToSymbolAsync(Value, Pinned, sizeof Value, 0, cudaMemcpyHostToDevice, Copies);
  readAtOnce<<<1, 1, 0, newStream()>>>(Result);
  EXPECT(await(Result) == 0);
}
