// cudaMemcpy misses the device's variable, with an error or without.
//
// RUN: %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Expect.cuh"

__constant__ int Table[4] = {1, 2, 3, 4};
const int Sevens[4] = {7, 7, 7, 7};

__global__ void peek(int *Result, int Index) { *Result = Table[Index]; }

int main() {
  int *Result = newResult();
  // CHECK: :[[@LINE+1]]:{{.*}} warning: cudaMemcpy gets a host address for 'Table', not that of the device's variable [cmem-host-access]
  cudaError_t Status = cudaMemcpy(Table, Sevens, 16, cudaMemcpyHostToDevice);
  EXPECT_STATUS(Status, "invalid argument");
  // CHECK: :[[@LINE+1]]:{{.*}} warning: cudaMemcpy gets a host address for 'Table', not that of the device's variable [cmem-host-access]
  EXPECT_SUCCESS(cudaMemcpy(Table, Sevens, 16, cudaMemcpyDefault));
  peek<<<1, 1>>>(Result, 1);
  EXPECT(fetch(Result) == 2);
}
