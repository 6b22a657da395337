// The graph reads what the second call has left on the stack.
// RUN: %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Race.cuh"

static __noinline__ cudaGraphExec_t record(int Given, int *Result, cudaStream_t Stream) {
  cudaStreamBeginCapture(Stream, cudaStreamCaptureModeRelaxed);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: the source of this captured upload of 'Value' is gone
  cudaMemcpyToSymbolAsync(Value, &Given, sizeof Value, 0, cudaMemcpyHostToDevice, Stream);
  readAtOnce<<<1, 1, 0, Stream>>>(Result);
  cudaGraph_t Graph;
  cudaGraphExec_t Runnable;
  EXPECT_SUCCESS(cudaStreamEndCapture(Stream, &Graph));
  cudaGraphInstantiate(&Runnable, Graph, 0);
  return Runnable;
}

int main() {
  int *Result = newResult();
  cudaStream_t Stream = newStream();
  cudaGraphExec_t First = record(7, Result, Stream);
  record(8, Result, Stream);
  cudaGraphLaunch(First, Stream);
  EXPECT(await(Result) != 7);
}
