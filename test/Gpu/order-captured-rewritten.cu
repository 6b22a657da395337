// A captured upload reads its source when the graph runs.
// RUN: %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Race.cuh"

int main() {
  int *Results[2] = {newResult(), newResult()}, Source;
  cudaStream_t Stream = newStream();
  cudaStreamBeginCapture(Stream, cudaStreamCaptureModeRelaxed);
  for (int Round = 0; Round < 2; ++Round) {
    Source = Round + 1;
    // CHECK: :[[@LINE+1]]:{{.*}} warning: the source of this captured upload of 'Value' is rewritten
    cudaMemcpyToSymbolAsync(Value, &Source, sizeof Value, 0, cudaMemcpyHostToDevice, Stream);
    readAtOnce<<<1, 1, 0, Stream>>>(Results[Round]);
  }
  cudaGraph_t Graph;
  cudaGraphExec_t Runnable;
  EXPECT_SUCCESS(cudaStreamEndCapture(Stream, &Graph));
  cudaGraphInstantiate(&Runnable, Graph, 0);
  cudaGraphLaunch(Runnable, Stream);
  EXPECT(await(Results[0]) == 2);
}
