// Counts, on a GPU, the distinct addresses that a warp's active lanes pass to
// READ. check_ways.py puts this before its kernels.

#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <vector>

__device__ int MostWays;

template <class T> __device__ __forceinline__ T *probe(T *Address) {
  unsigned Active = __activemask(), Lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(Lane));
  unsigned Same = __match_any_sync(Active, (unsigned long long)Address);
  int Ways = __popc(__ballot_sync(Active, __ffs(Same) - 1 == Lane));
  if (__isConstant(Address))
    atomicMax(&MostWays, Ways);
  return Address;
}
#define READ(...) (*probe(&(__VA_ARGS__)))

static void check(cudaError_t Status) {
  if (Status == cudaSuccess)
    return;
  fprintf(stderr, "%s\n", cudaGetErrorString(Status));
  exit(1);
}

using Launch = void (*)(const unsigned *In, unsigned *Out, unsigned N);

/// Standard input has the trials, each `n` and then \p Inputs words. Prints a
/// line for each kernel: the most addresses so far, after each trial.
static void measure(size_t Inputs, std::initializer_list<Launch> Launches) {
  std::vector<unsigned> Trials;
  for (unsigned Word; scanf("%u", &Word) == 1;)
    Trials.push_back(Word);
  unsigned *In, *Out;
  size_t Bytes = Trials.size() * sizeof(unsigned);
  check(cudaMalloc(&In, Bytes));
  check(cudaMalloc(&Out, sizeof *Out));
  check(cudaMemcpy(In, Trials.data(), Bytes, cudaMemcpyDefault));
  for (Launch Each : Launches) {
    int Ways = 0;
    check(cudaMemcpyToSymbol(MostWays, &Ways, sizeof Ways));
    for (size_t At = 0; At < Trials.size(); At += Inputs + 1) {
      Each(In + At + 1, Out, Trials[At]);
      check(cudaGetLastError());
      check(cudaMemcpyFromSymbol(&Ways, MostWays, sizeof Ways));
      printf("%d ", Ways);
    }
    printf("\n");
  }
}
