#include "solver.cuh"

#include <cmath>
#include <cstdio>

static void uploadTables() {
  static float weights[Steps][Taps], samples[PulseSamples], factors[Materials];
  for (auto &row : weights)
    for (float &weight : row)
      weight = 1.0f / Taps;
  for (int i = 0; i < PulseSamples; ++i)
    samples[i] = std::sin(0.01f * i);
  for (int i = 0; i < Materials; ++i)
    factors[i] = 1 - 0.001f * i;
  setStencil(weights);
  setPulse(samples);
  setDecay(factors);
}

int main() {
  float *field, *next;
  unsigned char *material;
  if (cudaMallocManaged(&field, Cells * sizeof *field) ||
      cudaMallocManaged(&next, Cells * sizeof *next) || cudaMallocManaged(&material, Cells)) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(cudaGetLastError()));
    return 1;
  }
  for (int cell = 0; cell < Cells; ++cell) {
    field[cell] = 0;
    material[cell] = cell * 7 % Materials;
  }
  uploadTables();
  for (int step = 0; step < Steps; ++step) {
    inject(field, step);
    convolve(next, field, step);
    damp(field, next, material);
  }
  cudaDeviceSynchronize();
  std::printf("%g\n", field[Cells / 2]);
}
