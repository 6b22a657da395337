#include <cub/block/block_reduce.cuh>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>

__constant__ float weights[64] = {1};

__global__ void sum(float *out) {
  using Reduce = cub::BlockReduce<float, 64>;
  __shared__ Reduce::TempStorage room;
  *out = Reduce(room).Sum(weights[threadIdx.x]);
}

struct Lookup {
  __device__ void operator()(int &i) const { i = weights[i]; }
};

void run(float *out, int *data) {
  sum<<<1, 64>>>(out);
  thrust::for_each(thrust::device, data, data + 1000, Lookup());
}
