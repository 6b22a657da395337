#include "curve.cuh"
__constant__ char flag = 1;
__constant__ double stencil[5000] = {1};
__constant__ float decay[256] = {1};

__global__ void update(float *field, const int *material) {
  int cell = blockIdx.x * blockDim.x + threadIdx.x;
  int m = material[cell];
  field[cell] *= decay[m] + flag * stencil[blockIdx.x] + curve[blockIdx.x];
}
