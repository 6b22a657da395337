// Two threads upload and launch with no lock, so both kernels get one value.
// RUN: %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Race.cuh"
#include <thread>

static void work(int Given, int *Result) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: another thread can replace this upload of 'Value' before kernel 'readAtOnce' reads it
  cudaMemcpyToSymbol(Value, &Given, sizeof Given);
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  readAtOnce<<<1, 1>>>(Result);
}

int main() {
  int *First = newResult(), *Second = newResult();
  loadKernels();
  std::thread One(work, 1, First), Two(work, 2, Second);
  One.join();
  Two.join();
  EXPECT(await(First) == await(Second));
}
