// CASE(name, ways, block...) { body } defines a kernel and launches it. `ways`
// is the most addresses that a warp passes to READ on a GPU, where measure.sh
// checks it; judge.py checks that cmem-tidy says the same. LOOSE gives the
// tool's bound too, for a count that it cannot settle.

#ifdef MEASURE
#include "../../../utils/differential/probe.cuh"

#include <algorithm>
#include <random>

struct Case {
  const char *Name;
  int Ways;
  void (*Launch)(const int *, int *, int);
};
static std::vector<Case> Cases;
#define REGISTER(name, ways)                                                   \
  static int name##Added = (Cases.push_back({#name, ways, name##Launch}), 0);

int main() {
  static int Host[65536];
  int *In, *Out, Wrong = 0;
  check(cudaMalloc(&In, sizeof Host));
  check(cudaMalloc(&Out, sizeof Host));
  for (const Case &Each : Cases) {
    std::mt19937 Random(1);
    int Ways = 0;
    check(cudaMemcpyToSymbol(MostWays, &Ways, sizeof Ways));
    for (int Trial = 0; Trial < 64; ++Trial) {
      for (int I = 0; I < 65536; ++I)
        Host[I] = I % 256;
      for (int I = 0; I < 65536; I += 256)
        std::shuffle(Host + I, Host + I + 256, Random);
      check(cudaMemcpy(In, Host, sizeof Host, cudaMemcpyDefault));
      check(cudaMemset(Out, 0, sizeof Host));
      Each.Launch(In, Out, 100 - Trial);
      check(cudaGetLastError());
    }
    check(cudaMemcpyFromSymbol(&Ways, MostWays, sizeof Ways));
    if (Ways != Each.Ways && ++Wrong)
      printf("%s: %d on the GPU, not %d\n", Each.Name, Ways, Each.Ways);
  }
  printf("%zu cases, %d wrong\n", Cases.size(), Wrong);
  return Wrong != 0;
}
#else
#define READ(...) __VA_ARGS__
#define REGISTER(name, ways)
#endif

/// For a launch that the test writes itself, as the function <name>Launch.
#define KERNEL(name, ways)                                                     \
  void name##Launch(const int *in, int *out, int n);                           \
  REGISTER(name, ways)                                                         \
  __global__ void name(const int *in, int *out, int n)
#define CASE(name, ways, ...)                                                  \
  __global__ void name(const int *in, int *out, int n);                        \
  void name##Launch(const int *in, int *out, int n) {                          \
    name<<<4, dim3(__VA_ARGS__)>>>(in, out, n);                                \
  }                                                                            \
  KERNEL(name, ways)
/// The address folds to a literal, and the report does not list such reads.
#define FIXED(name, ways, ...) CASE(name, ways, __VA_ARGS__)
// nvcc makes it a generic load, so it is not among the reads either.
#define GENERIC(name, ways, ...) CASE(name, ways, __VA_ARGS__)
#define LOOSE(name, ways, bound, ...) CASE(name, ways, __VA_ARGS__)

#define TID int(threadIdx.x)
#define GID int(blockIdx.x * blockDim.x + threadIdx.x)
/// Reads one element of the table. Each number of `in` is below 256.
#define AT(...) out[GID] += READ(table[__VA_ARGS__])
__constant__ int table[1024];
