// The device functions that nvcc has and Clang's headers lack. A body need not
// compute the right value, but it must relate the lanes of a warp as the real
// one does.
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#define _CMEM_DEVICE static inline __device__

// Loads and stores with a cache hint. Clang has four, for some of the types.
#define __ldcg __cmem_ldcg
#define __ldcs __cmem_ldcs
#define __ldcv __cmem_ldcv
#define __stwt __cmem_stwt
#define _CMEM_LOAD(_Name, _T)                                                  \
  _CMEM_DEVICE _T _Name(const _T *_P) { return *_P; }
#define _CMEM_STORE(_Name, _T)                                                 \
  _CMEM_DEVICE void _Name(_T *_P, _T _V) { *_P = _V; }
#define _CMEM_HINTED(_T)                                                       \
  _CMEM_LOAD(__ldca, _T)                                                       \
  _CMEM_LOAD(__ldcg, _T)                                                       \
  _CMEM_LOAD(__ldcs, _T)                                                       \
  _CMEM_LOAD(__ldcv, _T)                                                       \
  _CMEM_LOAD(__ldlu, _T)                                                       \
  _CMEM_STORE(__stcg, _T)                                                      \
  _CMEM_STORE(__stcs, _T)                                                      \
  _CMEM_STORE(__stwb, _T)                                                      \
  _CMEM_STORE(__stwt, _T)
#define _CMEM_BOTH_SIGNS(_T) _CMEM_HINTED(signed _T) _CMEM_HINTED(unsigned _T)
#define _CMEM_VECTORS(_T) _CMEM_HINTED(_T) _CMEM_HINTED(u##_T)
_CMEM_HINTED(char)
_CMEM_BOTH_SIGNS(char)
_CMEM_BOTH_SIGNS(short)
_CMEM_BOTH_SIGNS(int)
_CMEM_BOTH_SIGNS(long)
_CMEM_BOTH_SIGNS(long long)
_CMEM_VECTORS(char2)
_CMEM_VECTORS(char4)
_CMEM_VECTORS(short2)
_CMEM_VECTORS(short4)
_CMEM_VECTORS(int2)
_CMEM_VECTORS(int4)
_CMEM_VECTORS(longlong2)
_CMEM_HINTED(float)
_CMEM_HINTED(float2)
_CMEM_HINTED(float4)
_CMEM_HINTED(double)
_CMEM_HINTED(double2)
#undef _CMEM_VECTORS
#undef _CMEM_BOTH_SIGNS
#undef _CMEM_HINTED
#undef _CMEM_STORE
#undef _CMEM_LOAD

// Arithmetic.
_CMEM_DEVICE float __tanhf(float _X) { return tanhf(_X); }
_CMEM_DEVICE int __signbit(double _X) { return __signbitd(_X); }
_CMEM_DEVICE int __signbitl(long double _X) { return __signbitd(_X); }
_CMEM_DEVICE int __finitel(long double _X) { return __finite(_X); }
_CMEM_DEVICE int __isinfl(long double _X) { return __isinf(_X); }
_CMEM_DEVICE int __isnanl(long double _X) { return __isnan(_X); }
#define _CMEM_PAIRS(_Mode)                                                     \
  _CMEM_DEVICE float2 __fadd2_##_Mode(float2 _A, float2 _B) {                  \
    return {_A.x + _B.x, _A.y + _B.y};                                         \
  }                                                                            \
  _CMEM_DEVICE float2 __fmul2_##_Mode(float2 _A, float2 _B) {                  \
    return {_A.x * _B.x, _A.y * _B.y};                                         \
  }                                                                            \
  _CMEM_DEVICE float2 __ffma2_##_Mode(float2 _A, float2 _B, float2 _C) {       \
    return {_A.x * _B.x + _C.x, _A.y * _B.y + _C.y};                           \
  }
_CMEM_PAIRS(rn)
_CMEM_PAIRS(rz)
_CMEM_PAIRS(rd)
_CMEM_PAIRS(ru)
#undef _CMEM_PAIRS

_CMEM_DEVICE void *__nv_aligned_device_malloc(size_t _Bytes, size_t) {
  return malloc(_Bytes);
}

// Clang's gather from a sparse texture takes no component.
template <class _T>
_CMEM_DEVICE _T __cmem_gather(cudaTextureObject_t _From, float _X, float _Y,
                              int _Part = 0) {
  return tex2Dgather<_T>(_From, _X, _Y, _Part);
}
template <class _T>
_CMEM_DEVICE _T __cmem_gather(cudaTextureObject_t _From, float _X, float _Y,
                              bool *_IsResident, int _Part = 0) {
  tex2D<float>(_From, _X, _Y, _IsResident);
  return tex2Dgather<_T>(_From, _X, _Y, _Part);
}
template <class _T, class... _Rest>
_CMEM_DEVICE void __cmem_gather(_T *_Into, cudaTextureObject_t _From, float _X,
                                float _Y, _Rest... _Others) {
  *_Into = __cmem_gather<_T>(_From, _X, _Y, _Others...);
}
#define tex2Dgather __cmem_gather

// Atomics. Each lane gets its own old value, whatever the operation.
template <class _T> struct __cmem_value {
  typedef _T _Type;
};
template <class _T> struct __cmem_value<volatile _T> : __cmem_value<_T> {};
template <class _T> struct __cmem_value<const _T> : __cmem_value<_T> {};
template <class _T>
struct __cmem_value<const volatile _T> : __cmem_value<_T> {};
#define _CMEM_VALUE typename __cmem_value<_T>::_Type

template <class _T>
_CMEM_DEVICE _T __cmem_exchange(volatile _T *_P, _T _Value) {
  if (sizeof(_T) < sizeof(int)) {
    for (size_t _At = 0; _At != sizeof(_T); ++_At)
      ((char *)&_Value)[_At] = __atomic_exchange_n(
          (char *)_P + _At, ((char *)&_Value)[_At], __ATOMIC_RELAXED);
    return _Value;
  }
  for (size_t _At = 0; _At != sizeof(_T) / sizeof(int); ++_At)
    ((int *)&_Value)[_At] = __atomic_exchange_n(
        (int *)_P + _At, ((int *)&_Value)[_At], __ATOMIC_RELAXED);
  return _Value;
}

template <class _T, size_t = sizeof(_T)> struct __cmem_wide {};
template <class _T> struct __cmem_wide<_T, 16> : __cmem_value<_T> {};
#define _CMEM_WIDE(_Scope)                                                     \
  template <class _T>                                                          \
  _CMEM_DEVICE typename __cmem_wide<_T>::_Type atomicExch##_Scope(_T *_P,      \
                                                                  _T _V) {     \
    return __cmem_exchange(_P, _V);                                            \
  }                                                                            \
  template <class _T>                                                          \
  _CMEM_DEVICE typename __cmem_wide<_T>::_Type atomicCAS##_Scope(_T *_P, _T,   \
                                                                 _T _V) {      \
    return __cmem_exchange(_P, _V);                                            \
  }
_CMEM_WIDE()
_CMEM_WIDE(_block)
_CMEM_WIDE(_system)
#undef _CMEM_WIDE

#if CUDA_VERSION >= 12080
enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};
#define _CMEM_ATOMIC(_Result, _Name, ...)                                      \
  template <class _T>                                                          \
  _CMEM_DEVICE _Result __nv_atomic_##_Name(__VA_ARGS__, int, int = 0)
#define _CMEM_UPDATE(_Name)                                                    \
  _CMEM_ATOMIC(_CMEM_VALUE, fetch_##_Name, _T *_P, _CMEM_VALUE _V) {           \
    return __cmem_exchange(_P, _V);                                            \
  }                                                                            \
  _CMEM_ATOMIC(void, _Name, _T *_P, _CMEM_VALUE _V) { __cmem_exchange(_P, _V); }
_CMEM_UPDATE(add)
_CMEM_UPDATE(sub)
_CMEM_UPDATE(and)
_CMEM_UPDATE(or)
_CMEM_UPDATE(xor)
_CMEM_UPDATE(min)
_CMEM_UPDATE(max)
_CMEM_ATOMIC(_CMEM_VALUE, load_n, _T *_P) { return *_P; }
_CMEM_ATOMIC(void, load, _T *_P, _CMEM_VALUE *_Old) { *_Old = *_P; }
_CMEM_ATOMIC(void, store_n, _T *_P, _CMEM_VALUE _V) { *_P = _V; }
_CMEM_ATOMIC(void, store, _T *_P, _CMEM_VALUE *_V) { *_P = *_V; }
_CMEM_ATOMIC(_CMEM_VALUE, exchange_n, _T *_P, _CMEM_VALUE _V) {
  return __cmem_exchange(_P, _V);
}
_CMEM_ATOMIC(void, exchange, _T *_P, _CMEM_VALUE *_V, _CMEM_VALUE *_Old) {
  *_Old = __cmem_exchange(_P, *_V);
}
_CMEM_ATOMIC(bool, compare_exchange_n, _T *_P, _CMEM_VALUE *_Old,
             _CMEM_VALUE _V, bool, int) {
  *_Old = __cmem_exchange(_P, _V);
  return *(char *)_Old;
}
_CMEM_ATOMIC(bool, compare_exchange, _T *_P, _CMEM_VALUE *_Old, _CMEM_VALUE *_V,
             bool, int) {
  return __nv_atomic_compare_exchange_n(_P, _Old, *_V, false, 0, 0);
}
_CMEM_DEVICE void __nv_atomic_thread_fence(int, int = 0) { __threadfence(); }
#undef _CMEM_UPDATE
#undef _CMEM_ATOMIC
#endif
#undef _CMEM_VALUE

// Under Clang, a device lambda is an ordinary one.
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

#undef _CMEM_DEVICE
