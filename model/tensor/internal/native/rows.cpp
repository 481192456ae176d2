// Serving kernels that treat each row by itself.

#include "serving.h"

namespace {

constexpr int64_t kRowsEach = 64; // a thread's share, where there are several

INLINE void gelu(const float *in, float *out, int64_t count) {
#pragma omp simd
  for (int64_t i = 0; i < count; i++) {
    // erfc by Abramowitz and Stegun's formula 7.1.26, to 1.5e-7.
    const float x = in[i], z = __builtin_fabsf(x) * 0.70710678f, t = 1 / (1 + 0.3275911f * z);
    const float series = t * (0.254829592f + t * (-0.284496736f + t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f))));
    const float tail = 0.5f * series * exponential(-z * z);
    out[i] = x * (x < 0 ? tail : 1 - tail);
  }
}

INLINE void rough_gelu(const float *in, float *out, int64_t count) {
#pragma omp simd simdlen(32)
  for (int64_t i = 0; i < count; i++) {
    const float x = in[i] < -4 ? -4 : in[i];
    out[i] = x * rough_normal_share(x > 4 ? 4 : x);
  }
}

INLINE void add_norm(const float *a, const float *b, const float *scale, const float *shift, float epsilon, float *out, int64_t count) {
  float sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum)
  for (int64_t i = 0; i < count; i++) {
    sum += out[i] = a[i] + b[i];
  }
  const float mean = sum / count;
#pragma omp simd reduction(+ : squares)
  for (int64_t i = 0; i < count; i++) {
    squares += (out[i] - mean) * (out[i] - mean);
  }
  const float factor = 1 / std::sqrt(squares / count + epsilon);
#pragma omp simd
  for (int64_t i = 0; i < count; i++) {
    out[i] = (out[i] - mean) * factor * scale[i] + shift[i];
  }
}

VECTORIZED void dots(const float *vectors, const float *other, float *out, int64_t count, int64_t size) {
  for (int64_t v = 0; v < count; v++) {
    const float *vector = vectors + v * size;
    Lanes sums[4] = {}; // several, so that no addition waits for the last
    int64_t i = 0;
    for (; i + 4 * kLanes <= size; i += 4 * kLanes) {
#pragma GCC unroll 4
      for (int part = 0; part < 4; part++) {
        sums[part] += reinterpret_cast<const Lanes *>(vector + i)[part] * reinterpret_cast<const Lanes *>(other + i)[part];
      }
    }
    float sum = sum_of((sums[0] + sums[1]) + (sums[2] + sums[3]));
    for (; i < size; i++) {
      sum += vector[i] * other[i];
    }
    out[v] = sum;
  }
}

// linear turns the inputs on their side instead of the weights, which are larger.
void linear(ConstMatrix x, int64_t height, const Input &weight, const float *bias, Matrix out) {
  const int64_t padded = round_up(height, kLanes), depth = weight.width, width = weight.height;
  std::vector<float> scratch((depth + width) * padded);
  const Matrix inputs{scratch.data(), padded}, outputs{inputs[depth], padded};
  transpose(x, inputs, height, depth);
  multiply(weight, inputs, outputs, width, depth, padded);
  transpose(outputs, out, width, height);
  for (int64_t row = 0; row < height && bias; row++) {
    std::transform(bias, bias + width, out[row], out[row], std::plus());
  }
}

} // namespace

char *spanstream_serving_gelu(void **out, void *input, bool rough) {
  return guarded([&] {
    const Input x(input);
    const Output result(x.height, x.width);
    at::parallel_for(0, x.height, kRowsEach, [&](int64_t row, int64_t end) {
      for (; row < end; row++) {
        rough ? widest<rough_gelu>(x[row], result[row], x.width) : widest<gelu>(x[row], result[row], x.width);
      }
    });
    *out = new at::Tensor(result.owner);
  });
}

char *spanstream_serving_add_norm(void **out, void *first, void *second, void *scale_handle, void *shift_handle, double epsilon) {
  return guarded([&] {
    const Input a(first), b(second);
    TORCH_CHECK(a.owner.sizes() == b.owner.sizes(), "can't add ", a.owner.sizes(), " and ", b.owner.sizes());
    const float *scale = vector_of(scale_handle, a.width), *shift = vector_of(shift_handle, a.width);
    const Output result(a.height, a.width);
    at::parallel_for(0, a.height, kRowsEach, [&](int64_t row, int64_t end) {
      for (; row < end; row++) {
        widest<add_norm>(a[row], b[row], scale, shift, epsilon, result[row], a.width);
      }
    });
    *out = new at::Tensor(result.owner);
  });
}

char *spanstream_serving_linear(void **out, void *input, void *weight_handle, void *bias_handle) {
  return guarded([&] {
    const Input x(input), weight(weight_handle);
    TORCH_CHECK(x.width == weight.width, "an input of the shape ", x.owner.sizes(), " doesn't fit a weight of ", weight.owner.sizes());
    const float *bias = bias_handle ? vector_of(bias_handle, weight.height) : nullptr;
    const Output result(x.height, weight.height);
    at::parallel_for(0, x.height, kRowsEach, [&](int64_t row, int64_t end) {
      for (; row < end; row += kRowsEach) {
        linear({x[row], x.stride}, std::min(kRowsEach, end - row), weight, bias, {result[row], result.stride});
      }
    });
    *out = new at::Tensor(result.owner);
  });
}

char *spanstream_serving_product(void **out, void *left_handle, void *right_handle) {
  return guarded([&] {
    const Input left(left_handle), right(right_handle);
    TORCH_CHECK(left.width == right.height, "can't multiply ", left.owner.sizes(), " by ", right.owner.sizes());
    const Output result(left.height, right.width);
    at::parallel_for(0, left.height, kRowsEach, [&](int64_t row, int64_t end) {
      multiply({left[row], left.stride}, right, {result[row], result.stride}, end - row, left.width, right.width);
    });
    *out = new at::Tensor(result.owner);
  });
}

at::Tensor pair_dots(const Input &left, const Input &right, const int64_t *lefts, const int64_t *rights, int count) {
  TORCH_CHECK(left.width % right.width == 0, "rows of ", left.width, " values are no blocks of ", right.width);
  const int64_t blocks = left.width / right.width;
  const Output result(count, blocks);
  for (int pair = 0; pair < count; pair++) {
    TORCH_CHECK(0 <= lefts[pair] && lefts[pair] < left.height && 0 <= rights[pair] && rights[pair] < right.height, "a pair is out of range");
    dots(left[lefts[pair]], right[rights[pair]], result[pair], blocks, right.width);
  }
  return result.owner;
}

char *spanstream_serving_dots(void **out, void *left, void *right, const int64_t *lefts, const int64_t *rights, int count) {
  return guarded([&] { *out = new at::Tensor(pair_dots(Input(left), Input(right), lefts, rights, count)); });
}
