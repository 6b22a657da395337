#include "curve.cuh"
__global__ void shade(float *out) {
  if (threadIdx.x % 32 < 24)
    *out = /* ü */ curve[threadIdx.x & 3]; // </pre><script>document.title = "ran"</script>
}
