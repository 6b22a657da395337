// The device functions that nvcc has and Clang's headers lack. A body need not
// compute the right value, but it must relate the lanes of a warp as the real
// one does.
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CMEM_NVCC_FUNCTIONS_H
#define CMEM_NVCC_FUNCTIONS_H
#pragma clang system_header

#define CMEM_DEVICE static inline __device__

// Loads and stores with a cache hint. Clang has four, for some of the types.
#define __ldcg __cmem_ldcg
#define __ldcs __cmem_ldcs
#define __ldcv __cmem_ldcv
#define __stwt __cmem_stwt
#define CMEM_LOAD(Name, T)                                                     \
  CMEM_DEVICE T Name(const T *P) { return *P; }
#define CMEM_STORE(Name, T)                                                    \
  CMEM_DEVICE void Name(T *P, T V) { *P = V; }
#define CMEM_HINTED(T)                                                         \
  CMEM_LOAD(__ldca, T)                                                         \
  CMEM_LOAD(__ldcg, T)                                                         \
  CMEM_LOAD(__ldcs, T)                                                         \
  CMEM_LOAD(__ldcv, T)                                                         \
  CMEM_LOAD(__ldlu, T)                                                         \
  CMEM_STORE(__stcg, T)                                                        \
  CMEM_STORE(__stcs, T)                                                        \
  CMEM_STORE(__stwb, T)                                                        \
  CMEM_STORE(__stwt, T)
#define CMEM_BOTH_SIGNS(T) CMEM_HINTED(signed T) CMEM_HINTED(unsigned T)
#define CMEM_VECTORS(T) CMEM_HINTED(T) CMEM_HINTED(u##T)
CMEM_HINTED(char)
CMEM_BOTH_SIGNS(char)
CMEM_BOTH_SIGNS(short)
CMEM_BOTH_SIGNS(int)
CMEM_BOTH_SIGNS(long)
CMEM_BOTH_SIGNS(long long)
CMEM_VECTORS(char2)
CMEM_VECTORS(char4)
CMEM_VECTORS(short2)
CMEM_VECTORS(short4)
CMEM_VECTORS(int2)
CMEM_VECTORS(int4)
CMEM_VECTORS(longlong2)
CMEM_HINTED(float)
CMEM_HINTED(float2)
CMEM_HINTED(float4)
CMEM_HINTED(double)
CMEM_HINTED(double2)
#undef CMEM_VECTORS
#undef CMEM_BOTH_SIGNS
#undef CMEM_HINTED
#undef CMEM_STORE
#undef CMEM_LOAD

// Arithmetic.
CMEM_DEVICE float __tanhf(float X) { return tanhf(X); }
CMEM_DEVICE int __signbit(double X) { return __signbitd(X); }
CMEM_DEVICE int __signbitl(long double X) { return __signbitd(X); }
CMEM_DEVICE int __finitel(long double X) { return __finite(X); }
CMEM_DEVICE int __isinfl(long double X) { return __isinf(X); }
CMEM_DEVICE int __isnanl(long double X) { return __isnan(X); }
#define CMEM_PAIRS(Mode)                                                       \
  CMEM_DEVICE float2 __fadd2_##Mode(float2 A, float2 B) {                      \
    return {A.x + B.x, A.y + B.y};                                             \
  }                                                                            \
  CMEM_DEVICE float2 __fmul2_##Mode(float2 A, float2 B) {                      \
    return {A.x * B.x, A.y * B.y};                                             \
  }                                                                            \
  CMEM_DEVICE float2 __ffma2_##Mode(float2 A, float2 B, float2 C) {            \
    return {A.x * B.x + C.x, A.y * B.y + C.y};                                 \
  }
CMEM_PAIRS(rn)
CMEM_PAIRS(rz)
CMEM_PAIRS(rd)
CMEM_PAIRS(ru)
#undef CMEM_PAIRS

CMEM_DEVICE void *__nv_aligned_device_malloc(size_t Bytes, size_t) {
  return malloc(Bytes);
}

// Clang's gather from a sparse texture takes no component.
template <class T>
CMEM_DEVICE T __cmem_gather(cudaTextureObject_t From, float X, float Y,
                            int Part = 0) {
  return tex2Dgather<T>(From, X, Y, Part);
}
template <class T>
CMEM_DEVICE T __cmem_gather(cudaTextureObject_t From, float X, float Y,
                            bool *IsResident, int Part = 0) {
  tex2D<float>(From, X, Y, IsResident);
  return tex2Dgather<T>(From, X, Y, Part);
}
template <class T, class... Rest>
CMEM_DEVICE void __cmem_gather(T *Into, cudaTextureObject_t From, float X,
                               float Y, Rest... Others) {
  *Into = __cmem_gather<T>(From, X, Y, Others...);
}
#define tex2Dgather __cmem_gather

// Atomics. Each lane gets its own old value, whatever the operation.
template <class T> struct __cmem_value {
  typedef T Type;
};
template <class T> struct __cmem_value<volatile T> : __cmem_value<T> {};
template <class T> struct __cmem_value<const T> : __cmem_value<T> {};
template <class T> struct __cmem_value<const volatile T> : __cmem_value<T> {};
#define CMEM_VALUE typename __cmem_value<T>::Type

template <class T> CMEM_DEVICE T __cmem_exchange(volatile T *P, T Value) {
  if (sizeof(T) < sizeof(int)) {
    for (size_t At = 0; At != sizeof(T); ++At)
      ((char *)&Value)[At] = __atomic_exchange_n(
          (char *)P + At, ((char *)&Value)[At], __ATOMIC_RELAXED);
    return Value;
  }
  for (size_t At = 0; At != sizeof(T) / sizeof(int); ++At)
    ((int *)&Value)[At] = __atomic_exchange_n(
        (int *)P + At, ((int *)&Value)[At], __ATOMIC_RELAXED);
  return Value;
}

template <class T, size_t = sizeof(T)> struct __cmem_wide {};
template <class T> struct __cmem_wide<T, 16> : __cmem_value<T> {};
#define CMEM_WIDE(Scope)                                                       \
  template <class T>                                                           \
  CMEM_DEVICE typename __cmem_wide<T>::Type atomicExch##Scope(T *P, T V) {     \
    return __cmem_exchange(P, V);                                              \
  }                                                                            \
  template <class T>                                                           \
  CMEM_DEVICE typename __cmem_wide<T>::Type atomicCAS##Scope(T *P, T, T V) {   \
    return __cmem_exchange(P, V);                                              \
  }
CMEM_WIDE()
CMEM_WIDE(_block)
CMEM_WIDE(_system)
#undef CMEM_WIDE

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
#define CMEM_ATOMIC(Result, Name, ...)                                         \
  template <class T>                                                           \
  CMEM_DEVICE Result __nv_atomic_##Name(__VA_ARGS__, int, int = 0)
#define CMEM_UPDATE(Name)                                                      \
  CMEM_ATOMIC(CMEM_VALUE, fetch_##Name, T *P, CMEM_VALUE V) {                  \
    return __cmem_exchange(P, V);                                              \
  }                                                                            \
  CMEM_ATOMIC(void, Name, T *P, CMEM_VALUE V) { __cmem_exchange(P, V); }
CMEM_UPDATE(add)
CMEM_UPDATE(sub)
CMEM_UPDATE(and)
CMEM_UPDATE(or)
CMEM_UPDATE(xor)
CMEM_UPDATE(min)
CMEM_UPDATE(max)
CMEM_ATOMIC(CMEM_VALUE, load_n, T *P) { return *P; }
CMEM_ATOMIC(void, load, T *P, CMEM_VALUE *Old) { *Old = *P; }
CMEM_ATOMIC(void, store_n, T *P, CMEM_VALUE V) { *P = V; }
CMEM_ATOMIC(void, store, T *P, CMEM_VALUE *V) { *P = *V; }
CMEM_ATOMIC(CMEM_VALUE, exchange_n, T *P, CMEM_VALUE V) {
  return __cmem_exchange(P, V);
}
CMEM_ATOMIC(void, exchange, T *P, CMEM_VALUE *V, CMEM_VALUE *Old) {
  *Old = __cmem_exchange(P, *V);
}
CMEM_ATOMIC(bool, compare_exchange_n, T *P, CMEM_VALUE *Old, CMEM_VALUE V, bool,
            int) {
  *Old = __cmem_exchange(P, V);
  return *(char *)Old;
}
CMEM_ATOMIC(bool, compare_exchange, T *P, CMEM_VALUE *Old, CMEM_VALUE *V, bool,
            int) {
  return __nv_atomic_compare_exchange_n(P, Old, *V, false, 0, 0);
}
CMEM_DEVICE void __nv_atomic_thread_fence(int, int = 0) { __threadfence(); }
#undef CMEM_UPDATE
#undef CMEM_ATOMIC
#endif
#undef CMEM_VALUE

// Under Clang, a device lambda is an ordinary one.
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

#undef CMEM_DEVICE
#endif // CMEM_NVCC_FUNCTIONS_H
