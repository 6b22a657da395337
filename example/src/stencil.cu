#include "solver.cuh"

__constant__ float stencil[Steps][Taps];

// Every lane reads the same weight: this is what constant memory is for.
__global__ void convolveKernel(float *next, const float *field, int step) {
  int cell = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int tap = 0; tap < Taps; ++tap)
    sum += stencil[step][tap] * field[(cell + Cells + tap - Taps / 2) % Cells];
  next[cell] = sum;
}

void setStencil(const float (&weights)[Steps][Taps]) {
  cudaMemcpyToSymbol(stencil, weights, sizeof stencil);
}

void convolve(float *next, const float *field, int step) {
  convolveKernel<<<Cells / BlockSize, BlockSize>>>(next, field, step);
}
