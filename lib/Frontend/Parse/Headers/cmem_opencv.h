// Stands in for OpenCV's views of device memory where its headers are missing.
// Kernels take these by value, so without them no such kernel could be read.
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#pragma clang system_header

namespace cv {
namespace cuda {

template <class _T> struct DevPtr {
  _T *data;
  __host__ __device__ operator _T *() const { return data; }
};
template <class _T> struct PtrSz : DevPtr<_T> {
  size_t size;
};
template <class _T> struct PtrStep : DevPtr<_T> {
  size_t step;
  __host__ __device__ _T *ptr(int __row = 0) const {
    return (_T *)((char *)this->data + __row * step);
  }
  __host__ __device__ _T &operator()(int __row, int __column) const {
    return ptr(__row)[__column];
  }
};
template <class _T> struct PtrStepSz : PtrStep<_T> {
  int cols, rows;
};

#define _CMEM_VIEWS(_Letter, _T)                                               \
  typedef PtrStep<_T> PtrStep##_Letter;                                        \
  typedef PtrStepSz<_T> PtrStepSz##_Letter;
_CMEM_VIEWS(b, unsigned char)
_CMEM_VIEWS(us, unsigned short)
_CMEM_VIEWS(i, int)
_CMEM_VIEWS(f, float)
#undef _CMEM_VIEWS

} // namespace cuda
} // namespace cv
