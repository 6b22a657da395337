// Half of a double is no float.
// RUN: %cmem-tidy --checks=-cmem-unfilled %s -- -rdc=false | %only

#include "Inputs/Expect.cuh"

__constant__ float Step;

__global__ void peek(int *Result, int) { *Result = Step; }

int main() {
  int *Result = newResult();
  double Seven = 7;
  // CHECK: :[[@LINE+1]]:{{.*}} warning: cudaMemcpyToSymbol copies bits without converting them, but 'Step' holds float and '&Seven' double
  cudaError_t Status = cudaMemcpyToSymbol(Step, &Seven, sizeof(float));
  EXPECT_SUCCESS(Status);
  peek<<<1, 1>>>(Result, 0);
  EXPECT(fetch(Result) == 0);
}
