// A polynomial that is passed by value, and evaluated by a function that is not
// inlined.

#include "harness.cuh"

constexpr int Points = 1 << 22, MaxTerms = 200;

struct Polynomial {
  float Coefficient[MaxTerms];
  int Terms;
};

__device__ __noinline__ float valueAt(const Polynomial &P, float X) {
  float Sum = 0;
  for (int Term = 0; Term < P.Terms; ++Term)
    Sum = Sum * X + P.Coefficient[Term];
  return Sum;
}

__global__ void evaluate(Polynomial P, const float *In, float *Out) {
  int Point = blockIdx.x * blockDim.x + threadIdx.x;
  Out[Point] = valueAt(P, In[Point]);
}

int main(int Count, char **Arguments) {
  Polynomial P;
  P.Terms = Count == 3 ? atoi(Arguments[1]) : 0;
  if (P.Terms < 1 || P.Terms > MaxTerms) {
    fprintf(stderr, "usage: evaluate TERMS(1-%d) OUTPUT\n", MaxTerms);
    return 2;
  }
  std::copy_n(fractions(MaxTerms).begin(), MaxTerms, P.Coefficient);
  float *In = toDevice(fractions(Points)), *Out = toDevice(fractions(Points));
  printTime([&] { evaluate<<<Points / 256, 256>>>(P, In, Out); });
  return save(Out, Points, Arguments[2]);
}
