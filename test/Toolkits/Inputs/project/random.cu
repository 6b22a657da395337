#include <curand_kernel.h>
__constant__ float scale = 2;
__global__ void draw(float *out, curandState *state) { *out = scale * curand_uniform(state); }
