// Arithmetic that the serving kernels share. They exist because libtorch's go
// through MKL and oneDNN, which repack weights or compile a kernel on each call; on
// a batch of a few posts that costs more than the arithmetic. Each value is also
// summed in one fixed order, so a post gets the same bits whatever its batch.
#pragma once

// Comparisons that can't trap can be vectorised. Include this file first: GCC
// won't inline a function that it read with other options.
#pragma GCC optimize("no-trapping-math")

#include <cstdint>

// Go calls the serving kernels only on a CPU that has these instructions.
#ifdef __x86_64__
#define VECTORIZED __attribute__((target("avx2,fma")))
#define WIDE __attribute__((target("avx512f,avx512bw,avx512vl,avx2,fma")))
#else
#define VECTORIZED
#define WIDE
#endif
#define INLINE inline __attribute__((always_inline))

inline bool can_vectorize() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
  return true;
#endif
}

// can_widen says whether WIDE functions run.
inline bool can_widen() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
#else
  return false;
#endif
}

template <auto kernel, typename... Arguments> VECTORIZED auto on_avx2(Arguments... arguments) { return kernel(arguments...); }
template <auto kernel, typename... Arguments> WIDE auto on_avx512(Arguments... arguments) { return kernel(arguments...); }

// widest runs an INLINE kernel on the widest registers that the CPU has.
template <auto kernel, typename... Arguments> auto widest(Arguments... arguments) {
  return can_widen() ? on_avx512<kernel>(arguments...) : on_avx2<kernel>(arguments...);
}

constexpr int64_t kLanes = 8;
typedef float Lanes __attribute__((vector_size(4 * kLanes), aligned(4), may_alias));

INLINE float sum_of(const Lanes &l) { return ((l[0] + l[4]) + (l[1] + l[5])) + ((l[2] + l[6]) + (l[3] + l[7])); }

// Register<8> is AVX2's, and Register<16> is AVX-512's.
template <int Width> struct Register;
template <> struct Register<kLanes> { using Floats = Lanes; };
template <> struct Register<2 * kLanes> { typedef float Floats __attribute__((vector_size(8 * kLanes), aligned(4), may_alias)); };

INLINE int64_t round_up(int64_t count, int64_t size) { return (count + size - 1) / size * size; }

// Matrix is rows of floats that are stride apart.
template <typename Float> struct MatrixOf {
  Float *values;
  int64_t stride;
  Float *operator[](int64_t row) const { return values + row * stride; }
  operator MatrixOf<const Float>() const { return {values, stride}; }
};
using Matrix = MatrixOf<float>;
using ConstMatrix = MatrixOf<const float>;

// multiply sets out (height × width) to a (height × depth) times b (depth × width).
void multiply(ConstMatrix a, ConstMatrix b, Matrix out, int64_t height, int64_t depth, int64_t width);

// transpose copies in (height × width) to out (width × height).
void transpose(ConstMatrix in, Matrix out, int64_t height, int64_t width);

// eˣ to 2e-7 of its value, in a form that the compiler vectorises. A NaN stays one.
INLINE float exponential(float x) {
  x = x < -80 ? -80 : x;
  x = x > 80 ? 80 : x;
  const float shifted = x * 1.44269504f + 12582912.0f; // leaves the nearest integer in the low bits
  const float power = shifted - 12582912.0f;
  const float r = x - power * 0.693359375f + power * 2.12194440e-4f;
  const float series = 1 + r * (1 + r * (1 / 2.f + r * (1 / 6.f + r * (1 / 24.f + r * (1 / 120.f + r * (1 / 720.f))))));
  return series * __builtin_bit_cast(float, (__builtin_bit_cast(uint32_t, shifted) + 127) << 23);
}

INLINE float sigmoid(float x) { return 1 / (1 + exponential(-x)); }

// rough_normal_share is a minimax fit to the normal distribution function from -4 to 4, where it reaches 0 and 1.
INLINE float rough_normal_share(float z) {
  const float t = z * z, high = -8.12187706e-4f + t * (4.77639120e-5f + t * (-1.58882844e-6f + t * 2.25882339e-8f));
  return 0.5f + z * (0.397870267f + t * (-6.45544140e-2f + t * (8.76369200e-3f + t * high)));
}
