// With a stream for each thread, a lock that ends at the launch is too short.
// RUN: %cmem-tidy %s -- -rdc=false | %only

#include "Inputs/Race.cuh"
#include <mutex>
#include <thread>

static std::mutex Turn;

static void work(int Given, int *Result) {
  cudaStream_t Stream = newStream();
  std::lock_guard<std::mutex> Guard(Turn);
  // CHECK: :[[@LINE+1]]:{{.*}} warning: another thread can replace this upload of 'Value' while kernel 'readLate' runs
  cudaMemcpyToSymbolAsync(Value, &Given, sizeof Value, 0, cudaMemcpyHostToDevice, Stream);
  readLate<<<1, 1, 0, Stream>>>(Result);
}

int main() {
  int *First = newResult(), *Second = newResult();
  loadKernels();
  std::thread One(work, 1, First), Two(work, 2, Second);
  One.join();
  Two.join();
  EXPECT(await(First) == await(Second));
}
