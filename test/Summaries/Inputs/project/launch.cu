__global__ void rows(float *out);
void run(float *out) { rows<<<1, dim3(8, 8)>>>(out); }
