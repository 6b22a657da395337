#include "solver.cuh"

__constant__ float pulse[PulseSamples];

__global__ void injectKernel(float *field, int step) {
  field[Cells / 2 + threadIdx.x] += pulse[step * PulseSamples / Steps];
}

void setPulse(const float (&samples)[PulseSamples]) {
  cudaMemcpyToSymbol(pulse, samples, sizeof pulse);
}

void inject(float *field, int step) { injectKernel<<<1, 32>>>(field, step); }
