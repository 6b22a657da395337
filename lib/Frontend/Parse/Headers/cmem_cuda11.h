// What CUDA 12 and 13 dropped: texture and surface references, and a few names.
// A fetch stands for one from an object, which is all that a read's address
// can learn of it.
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#pragma clang system_header

struct textureReference {
  int normalized, sRGB;
  cudaTextureFilterMode filterMode, mipmapFilterMode;
  cudaTextureAddressMode addressMode[3];
  cudaChannelFormatDesc channelDesc;
  unsigned maxAnisotropy;
};

template <class _T, int _Kind = 1,
          cudaTextureReadMode _Mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture : textureReference {
  __host__ texture(int = 0, cudaTextureFilterMode = cudaFilterModePoint,
                   cudaTextureAddressMode = cudaAddressModeClamp) {}
};

template <class _T, int _Kind = 1>
struct __attribute__((device_builtin_surface_type)) surface {
  cudaChannelFormatDesc channelDesc;
};

template <class _T, cudaTextureReadMode _Mode> struct __cmem_texel {
  typedef _T type;
};
template <class _T> struct __cmem_texel<_T, cudaReadModeNormalizedFloat> {
  static float __of(...);
  template <class _U> static auto __of(_U *__u, ...) -> decltype(__u->y, float2());
  template <class _U> static auto __of(_U *__u, int) -> decltype(__u->w, float4());
  typedef decltype(__of((_T *)0, 0)) type;
};

#define _CMEM_FETCH(_Name)                                                     \
  template <class _T, int _Kind, cudaTextureReadMode _Mode, class... _A>       \
  __device__ typename __cmem_texel<_T, _Mode>::type _Name(                     \
      texture<_T, _Kind, _Mode>, _A... __a) {                                  \
    return _Name<typename __cmem_texel<_T, _Mode>::type>(                      \
        cudaTextureObject_t(), __a...);                                        \
  }
_CMEM_FETCH(tex1Dfetch)
_CMEM_FETCH(tex1D)
_CMEM_FETCH(tex2D)
_CMEM_FETCH(tex3D)
_CMEM_FETCH(tex1DLayered)
_CMEM_FETCH(tex2DLayered)
_CMEM_FETCH(tex1DLod)
_CMEM_FETCH(tex2DLod)
_CMEM_FETCH(tex3DLod)
_CMEM_FETCH(texCubemap)
#undef _CMEM_FETCH

#define _CMEM_SURFACE(_Name)                                                   \
  template <class _T, int _Kind, class... _A>                                  \
  __device__ void _Name##write(_T __v, surface<void, _Kind>, _A... __a) {      \
    _Name##write(__v, cudaSurfaceObject_t(), __a...);                          \
  }                                                                            \
  template <class _T, int _Kind, class... _A>                                  \
  __device__ void _Name##read(_T *__to, surface<void, _Kind>, _A... __a) {     \
    _Name##read(__to, cudaSurfaceObject_t(), __a...);                          \
  }                                                                            \
  template <class _T, int _Kind, class... _A>                                  \
  __device__ _T _Name##read(surface<void, _Kind>, _A... __a) {                 \
    return _Name##read<_T>(cudaSurfaceObject_t(), __a...);                     \
  }
_CMEM_SURFACE(surf1D)
_CMEM_SURFACE(surf2D)
_CMEM_SURFACE(surf3D)
_CMEM_SURFACE(surf2DLayered)
#undef _CMEM_SURFACE

template <class... _A> cudaError_t cudaBindTexture(size_t *, _A &&...);
template <class... _A> cudaError_t cudaBindTexture2D(size_t *, _A &&...);
template <class... _A> cudaError_t cudaBindTextureToArray(_A &&...);
template <class... _A> cudaError_t cudaBindTextureToMipmappedArray(_A &&...);
template <class... _A> cudaError_t cudaBindSurfaceToArray(_A &&...);
template <class... _A> cudaError_t cudaUnbindTexture(_A &&...);
template <class... _A> cudaError_t cudaGetTextureReference(_A &&...);

extern "C" cudaError_t cudaThreadSynchronize(), cudaThreadExit();
