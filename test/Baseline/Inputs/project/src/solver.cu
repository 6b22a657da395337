__constant__ float table[256] = {1};
__constant__ float stencil[1000] = {1};

__global__ void solve(float *out, int n) {
  out[0] = table[threadIdx.x & MASK];
  out[1] = stencil[n];
}
