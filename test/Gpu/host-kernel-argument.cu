// The variable's name, on the host, is not its address on the device.
//
// RUN: %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Expect.cuh"

__constant__ int Table[4] = {1, 2, 3, 4};

__global__ void peek(int *Result, const int *Values) { *Result = Values[1]; }

int main() {
  int *Result = newResult();
  void *OnDevice;
  EXPECT_SUCCESS(cudaGetSymbolAddress(&OnDevice, Table));
  peek<<<1, 1>>>(Result, static_cast<int *>(OnDevice));
  EXPECT(fetch(Result) == 2);

  // CHECK: :[[@LINE+1]]:{{.*}} warning: the kernel gets a host address for 'Table', not that of the device's variable [cmem-host-access]
  peek<<<1, 1>>>(Result, Table);
  // Some systems let a GPU read host memory, and so the stand-in's zeros.
  cudaError_t Status = cudaDeviceSynchronize();
  EXPECT(Status == cudaErrorIllegalAddress || fetch(Result) == 0);
}
