// Inputs, timing and output for the programs here.

#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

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

// The median, in milliseconds.
template <class Function> void printTime(Function Launch) {
  cudaEvent_t Start, Stop;
  check(cudaEventCreate(&Start));
  check(cudaEventCreate(&Stop));
  std::vector<float> Times(101);
  for (float &Milliseconds : Times) {
    check(cudaEventRecord(Start));
    Launch();
    check(cudaGetLastError());
    check(cudaEventRecord(Stop));
    check(cudaEventSynchronize(Stop));
    check(cudaEventElapsedTime(&Milliseconds, Start, Stop));
  }
  std::sort(Times.begin(), Times.end());
  printf("%.3f\n", Times[Times.size() / 2]);
}

// Returns the exit status.
static int save(const float *OnDevice, size_t Count, const char *Path) {
  std::vector<float> Values(Count);
  check(cudaMemcpy(Values.data(), OnDevice, Count * sizeof(float),
                   cudaMemcpyDefault));
  FILE *Output = fopen(Path, "wb");
  if (Output && fwrite(Values.data(), sizeof(float), Count, Output) == Count &&
      !fclose(Output))
    return 0;
  perror(Path);
  return 1;
}
