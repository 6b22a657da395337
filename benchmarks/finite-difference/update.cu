// One step of a finite-difference solver, with tables per material and per
// axis. Prints the median time of the kernel, and writes the field to a file.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

constexpr int Side = 256, Cells = Side * Side * Side;
constexpr int MaxMaterials = 256, Launches = 101;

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

static void check(cudaError_t Status) {
  if (Status == cudaSuccess)
    return;
  fprintf(stderr, "%s\n", cudaGetErrorString(Status));
  exit(1);
}

template <class T, class Source> std::vector<T> draw(int Count, Source From) {
  static std::mt19937 Random(1);
  std::vector<T> Values(Count);
  for (T &Value : Values)
    Value = From(Random);
  return Values;
}

static std::vector<float> fractions(int Count) {
  return draw<float>(Count, std::uniform_real_distribution<float>(0.1f, 0.9f));
}

template <class T> T *toDevice(const std::vector<T> &Values) {
  T *Copy;
  size_t Bytes = Values.size() * sizeof(T);
  check(cudaMalloc(&Copy, Bytes));
  check(cudaMemcpy(Copy, Values.data(), Bytes, cudaMemcpyDefault));
  return Copy;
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
  std::vector<float> Result = fractions(Cells);
  float *Field = toDevice(Result);
  float *A = toDevice(fractions(Cells)), *B = toDevice(fractions(Cells));
  int *Material = toDevice(
      draw<int>(Cells, std::uniform_int_distribution<int>(0, Materials - 1)));

  cudaEvent_t Start, Stop;
  check(cudaEventCreate(&Start));
  check(cudaEventCreate(&Stop));
  std::vector<float> Times(Launches);
  for (float &Milliseconds : Times) {
    check(cudaEventRecord(Start));
    update<<<Cells / 256, 256>>>(Field, A, B, Material);
    check(cudaGetLastError());
    check(cudaEventRecord(Stop));
    check(cudaEventSynchronize(Stop));
    check(cudaEventElapsedTime(&Milliseconds, Start, Stop));
  }
  std::sort(Times.begin(), Times.end());
  printf("%.3f\n", Times[Launches / 2]);

  check(cudaMemcpy(Result.data(), Field, Cells * sizeof(float),
                   cudaMemcpyDefault));
  FILE *Output = fopen(Arguments[2], "wb");
  if (!Output || fwrite(Result.data(), sizeof(float), Cells, Output) != Cells ||
      fclose(Output)) {
    perror(Arguments[2]);
    return 1;
  }
}
