#include "solver.cuh"

__constant__ float decay[Materials];

// Neighbouring cells differ in material, so a warp reads several addresses.
__global__ void dampKernel(float *field, const float *next, const unsigned char *material) {
  int cell = blockIdx.x * blockDim.x + threadIdx.x;
  int m = material[cell];
  field[cell] = decay[m] * next[cell];
}

void setDecay(const float (&factors)[Materials]) {
  cudaMemcpyToSymbol(decay, factors, sizeof decay);
}

void damp(float *field, const float *next, const unsigned char *material) {
  dampKernel<<<Cells / BlockSize, BlockSize>>>(field, next, material);
}
