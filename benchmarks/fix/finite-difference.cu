// One step of a finite-difference solver, with tables per material and per
// axis. Prints the median time of the kernel, and writes the field to a file.

#include "harness.cuh"

constexpr int Side = 256, Cells = Side * Side * Side;
constexpr int MaxMaterials = 256;

__constant__ float Decay[MaxMaterials];
__constant__ float Gain[MaxMaterials];
__constant__ float WeightY[Side];
__constant__ float WeightZ[Side];

__global__ void update(float *Field, const float *A, const float *B,
                       const int *Material) {
  int Cell = blockIdx.x * blockDim.x + threadIdx.x;
  int Y = Cell / Side % Side, Z = Cell % Side;
  if (Y == 0 || Z == 0)
    return;
  float Curl = WeightZ[Z] * (B[Cell] - B[Cell - Side]) -
               WeightY[Y] * (A[Cell] - A[Cell - 1]);
  int M = Material[Cell];
  Field[Cell] = Decay[M] * Field[Cell] + Gain[M] * Curl;
}

int main(int Count, char **Arguments) {
  int Materials = Count == 3 ? atoi(Arguments[1]) : 0;
  if (Materials < 1 || Materials > MaxMaterials) {
    fprintf(stderr, "usage: update MATERIALS(1-%d) OUTPUT\n", MaxMaterials);
    return 2;
  }
  check(
      cudaMemcpyToSymbol(Decay, fractions(MaxMaterials).data(), sizeof Decay));
  check(cudaMemcpyToSymbol(Gain, fractions(MaxMaterials).data(), sizeof Gain));
  check(cudaMemcpyToSymbol(WeightY, fractions(Side).data(), sizeof WeightY));
  check(cudaMemcpyToSymbol(WeightZ, fractions(Side).data(), sizeof WeightZ));
  float *Field = toDevice(fractions(Cells));
  float *A = toDevice(fractions(Cells)), *B = toDevice(fractions(Cells));
  int *Material = toDevice(
      draw<int>(Cells, std::uniform_int_distribution<int>(0, Materials - 1)));

  printTime([&] { update<<<Cells / 256, 256>>>(Field, A, B, Material); });
  return save(Field, Cells, Arguments[2]);
}
