// Beside the capture of a non-blocking stream, it runs at once.
// RUN: %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Race.cuh"

int main() {
  int *Result = newResult(), Meant = 1, Later = 2;
  loadKernels();
  cudaStream_t Stream = newStream();
  cudaStreamBeginCapture(Stream, cudaStreamCaptureModeRelaxed);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: this synchronous upload of 'Value' runs at once, and is missing from the captured graph
  EXPECT_SUCCESS(cudaMemcpyToSymbol(Value, &Meant, sizeof Meant));
  readAtOnce<<<1, 1, 0, Stream>>>(Result);
  cudaGraph_t Graph;
  cudaGraphExec_t Runnable;
  EXPECT_SUCCESS(cudaStreamEndCapture(Stream, &Graph));
  cudaGraphInstantiate(&Runnable, Graph, 0);
  cudaMemcpyToSymbol(Value, &Later, sizeof Later);
  cudaGraphLaunch(Runnable, Stream);
  EXPECT(await(Result) == Later);
}
