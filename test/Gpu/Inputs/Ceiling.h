#include <cuda_runtime.h>

static __constant__ int Ceiling[1];

cudaError_t setCeiling(int Given);
