#include "gain.cuh"
__constant__ float table[256] = {1};
__device__ float lookUp(int i) { return table[i]; }
void set(const float *from) { cudaMemcpyToSymbol(gain, from, sizeof gain); }
