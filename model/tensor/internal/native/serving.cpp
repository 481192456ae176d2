// Two operations for serving in fp32 on the CPU. libtorch's go through oneDNN,
// which compiles a kernel for each batch shape and reorders an LSTM's weights on
// each call; on a batch of a few posts that costs more than the arithmetic.

#include "guard.h"
#include "native.h"

#include <ATen/Parallel.h>
#include <ATen/ops/empty.h>

#include <cmath>
#include <vector>

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define VECTORIZED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define VECTORIZED
#endif

// Comparisons that can't trap can be vectorised.
#pragma GCC optimize("no-trapping-math")

namespace {

// eˣ to 2e-7 of its value, in a form that the compiler vectorises. A NaN stays one.
inline __attribute__((always_inline)) float exponential(float x) {
  x = x < -80 ? -80 : x;
  x = x > 80 ? 80 : x;
  const float shifted = x * 1.44269504f + 12582912.0f; // leaves the nearest integer in the low bits
  const float power = shifted - 12582912.0f;
  const float r = x - power * 0.693359375f + power * 2.12194440e-4f;
  const float series = 1 + r * (1 + r * (1 / 2.f + r * (1 / 6.f + r * (1 / 24.f + r * (1 / 120.f + r * (1 / 720.f))))));
  return series * __builtin_bit_cast(float, (__builtin_bit_cast(uint32_t, shifted) + 127) << 23);
}

inline __attribute__((always_inline)) float sigmoid(float x) { return 1 / (1 + exponential(-x)); }

VECTORIZED void gelu(const float *in, float *out, int64_t count) {
#pragma omp simd
  for (int64_t i = 0; i < count; i++) {
    // erfc by Abramowitz and Stegun's formula 7.1.26, to 1.5e-7.
    const float x = in[i], z = __builtin_fabsf(x) * 0.70710678f, t = 1 / (1 + 0.3275911f * z);
    const float series = t * (0.254829592f + t * (-0.284496736f + t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f))));
    const float tail = 0.5f * series * exponential(-z * z);
    out[i] = x * (x < 0 ? tail : 1 - tail);
  }
}

// One step of eq. 3. inputs is the word's part of the gates; gates is scratch.
VECTORIZED void lstm_step(const float *weight, const float *inputs, const float *before, float *cell, float *gates,
                          float *after, int64_t size) {
  for (int64_t unit = 0; unit < size; unit++) {
    const float *row = weight + unit * size;
    const int64_t next = size * size;
    float input = 0, forget = 0, update = 0, output = 0;
#pragma omp simd reduction(+ : input, forget, update, output)
    for (int64_t i = 0; i < size; i++) {
      input += row[i] * before[i];
      forget += row[next + i] * before[i];
      update += row[2 * next + i] * before[i];
      output += row[3 * next + i] * before[i];
    }
    gates[unit] = input, gates[size + unit] = forget, gates[2 * size + unit] = update, gates[3 * size + unit] = output;
  }
#pragma omp simd
  for (int64_t i = 0; i < size; i++) {
    const float input = sigmoid(gates[i] + inputs[i]), forget = sigmoid(gates[size + i] + inputs[size + i]);
    const float update = 2 * sigmoid(2 * (gates[2 * size + i] + inputs[2 * size + i])) - 1;
    cell[i] = forget * cell[i] + input * update;
    after[i] = sigmoid(gates[3 * size + i] + inputs[3 * size + i]) * (2 * sigmoid(2 * cell[i]) - 1);
  }
}

} // namespace

char *spanstream_serving_gelu(void **out, void *input_handle) {
  return guarded([&] {
    const at::Tensor input = tensor(input_handle).contiguous(), result = at::empty(input.sizes(), at::kFloat);
    const float *values = input.const_data_ptr<float>();
    float *results = result.data_ptr<float>();
    at::parallel_for(0, input.numel(), 1 << 14, [&](int64_t from, int64_t to) { gelu(values + from, results + from, to - from); });
    *out = new at::Tensor(result);
  });
}

char *spanstream_serving_lstm(void **out, void *inputs_handle, void *weight_handle, const int64_t *starts, int count,
                              bool reversed) {
  return guarded([&] {
    const at::Tensor inputs = tensor(inputs_handle).contiguous(), weight = tensor(weight_handle).contiguous();
    const int64_t size = weight.size(1);
    TORCH_CHECK(weight.size(0) == 4 * size && inputs.size(1) == 4 * size && inputs.size(0) == starts[count],
                "an LSTM's inputs of the shape ", inputs.sizes(), " don't fit its weights or its sequences");
    const at::Tensor result = at::empty({inputs.size(0), size}, at::kFloat);
    const float *weights = weight.const_data_ptr<float>(), *values = inputs.const_data_ptr<float>();
    float *states = result.data_ptr<float>();
    at::parallel_for(0, count, 1, [&](int64_t from, int64_t to) {
      for (int64_t sequence = from; sequence < to; sequence++) {
        std::vector<float> zero(size), cell(size), gates(4 * size);
        const float *before = zero.data();
        const int64_t first = starts[sequence], end = starts[sequence + 1];
        for (int64_t step = 0; step < end - first; step++) {
          const int64_t row = reversed ? end - 1 - step : first + step;
          lstm_step(weights, values + row * 4 * size, before, cell.data(), gates.data(), states + row * size, size);
          before = states + row * size;
        }
      }
    });
    *out = new at::Tensor(result);
  });
}
