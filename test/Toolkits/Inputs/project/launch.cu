__constant__ float table[32] = {1};
__constant__ char major[__CUDACC_VER_MAJOR__] = {1};
__constant__ char minor[__CUDACC_VER_MINOR__] = {1};
__global__ void kernel(float *out) { *out = table[threadIdx.y] + major[0] + minor[0]; }
void run(float *out) { kernel<<<1, dim3(8, 4)>>>(out); }
