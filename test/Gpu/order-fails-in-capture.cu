// A synchronous upload breaks the capture of a blocking stream.
// RUN: %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Race.cuh"

int main() {
  int *Result = newResult(), Seven = 7;
  cudaStream_t Stream = newStream(cudaStreamDefault);
  cudaStreamBeginCapture(Stream, cudaStreamCaptureModeRelaxed);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: this synchronous upload of 'Value' fails during the capture
  cudaError_t Status = cudaMemcpyToSymbol(Value, &Seven, sizeof Seven);
  readAtOnce<<<1, 1, 0, Stream>>>(Result);
  cudaGraph_t Graph;
  EXPECT(cudaStreamEndCapture(Stream, &Graph) != cudaSuccess);
  EXPECT(Status != cudaSuccess);
}
