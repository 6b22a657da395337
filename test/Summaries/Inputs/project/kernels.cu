#include "gain.cuh"
__device__ float lookUp(int i);
__global__ void rows(float *out) { *out = lookUp(threadIdx.y) * gain[0]; }
