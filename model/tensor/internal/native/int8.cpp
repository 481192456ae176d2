// A linear layer in 8-bit integers. libtorch's own either need AVX-512 or give a
// whole batch one scale, so that a post's result would depend on its neighbours.
// Here each row of the input has its own.

#include "guard.h"
#include "native.h"

#include <ATen/Parallel.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <cmath>
#include <vector>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace {

// A tile of the output is kRows × kColumns. Packed weights are laid out as
// [panel of kColumns][group of kDepth inputs][column][input].
constexpr int64_t kRows = 4, kColumns = 16, kDepth = 4;

// The AVX2 kernel sums a run of kRun inputs in two 16-bit lanes, eight products
// each, before it widens them; that saves a third of its multiplications. The sums
// are exact because a lane's weights of either sign are scaled to add up to
// kLaneLimit at most: 255 · (124 + 8 roundings of ½) < 2¹⁵.
constexpr int64_t kRun = 16;
constexpr float kLaneLimit = 124, kInputLimit = 255;

int64_t parts(int64_t count, int64_t size) { return (count + size - 1) / size; }

// Row says that an input is about low + step · its byte.
struct Row {
  float low, step;
};

// Tile is one step of the product. Rows of inputs and of out are depth and width apart.
struct Tile {
  const uint8_t *inputs;
  const Row *rows;
  const int8_t *panel;
  const float *scales, *sums, *biases; // of the panel's columns
  float *out;
  int64_t depth, width;
};

void multiply_portable(const Tile &t) {
  for (int64_t row = 0; row < kRows; row++) {
    for (int64_t column = 0; column < kColumns; column++) {
      int32_t total = 0;
      for (int64_t i = 0; i < t.depth; i++) {
        total += t.inputs[row * t.depth + i] * t.panel[(i / kDepth * kColumns + column) * kDepth + i % kDepth];
      }
      const float product = total * t.rows[row].step + t.sums[column] * t.rows[row].low;
      t.out[row * t.width + column] = product * t.scales[column] + t.biases[column];
    }
  }
}

#ifdef __x86_64__
__attribute__((target("avx2,fma"))) void multiply_avx2(const Tile &t) {
  const __m256i ones = _mm256_set1_epi16(1);
  __m256i totals[kRows][2] = {};
  for (int64_t run = 0; run < t.depth; run += kRun) {
    __m256i lanes[kRows][2] = {};
#pragma GCC unroll 4
    for (int64_t step = 0; step < kRun; step += kDepth) {
      const __m256i *weights = reinterpret_cast<const __m256i *>(t.panel + (run + step) * kColumns);
      const __m256i halves[2] = {_mm256_loadu_si256(weights), _mm256_loadu_si256(weights + 1)};
#pragma GCC unroll 4
      for (int64_t row = 0; row < kRows; row++) {
        const float *group = reinterpret_cast<const float *>(t.inputs + row * t.depth + run + step);
        const __m256i inputs = _mm256_castps_si256(_mm256_broadcast_ss(group));
#pragma GCC unroll 2
        for (int half = 0; half < 2; half++) {
          lanes[row][half] = _mm256_add_epi16(lanes[row][half], _mm256_maddubs_epi16(inputs, halves[half]));
          // Otherwise GCC puts the additions last and runs out of registers.
          asm volatile("" : "+x"(lanes[row][half]));
        }
      }
    }
#pragma GCC unroll 8
    for (int i = 0; i < 2 * kRows; i++) {
      totals[i / 2][i % 2] = _mm256_add_epi32(totals[i / 2][i % 2], _mm256_madd_epi16(lanes[i / 2][i % 2], ones));
    }
  }
#pragma GCC unroll 4
  for (int64_t row = 0; row < kRows; row++) {
#pragma GCC unroll 2
    for (int half = 0; half < 2; half++) {
      const int at = 8 * half;
      const __m256 offset = _mm256_mul_ps(_mm256_loadu_ps(t.sums + at), _mm256_set1_ps(t.rows[row].low));
      const __m256 product = _mm256_fmadd_ps(_mm256_cvtepi32_ps(totals[row][half]), _mm256_set1_ps(t.rows[row].step), offset);
      _mm256_storeu_ps(t.out + row * t.width + at,
                       _mm256_fmadd_ps(product, _mm256_loadu_ps(t.scales + at), _mm256_loadu_ps(t.biases + at)));
    }
  }
}
#endif

// A NaN among the values reaches the row's step, and so the output.
__attribute__((always_inline)) inline Row quantize(const float *values, int64_t count, uint8_t *bytes) {
  float low = 0, high = 0, poison = 0;
#pragma omp simd reduction(min : low) reduction(max : high) reduction(+ : poison)
  for (int64_t i = 0; i < count; i++) {
    low = values[i] < low ? values[i] : low;
    high = values[i] > high ? values[i] : high;
    poison += values[i] * 0;
  }
  const float step = std::max(high - low, 1e-20f) / kInputLimit + poison, inverse = 1 / step;
  if (std::isfinite(step)) {
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
      bytes[i] = static_cast<int32_t>((values[i] - low) * inverse + 0.5f);
    }
  }
  return {low, step};
}

struct Kernels {
  Row (*quantize)(const float *, int64_t, uint8_t *);
  void (*multiply)(const Tile &);
};

Row quantize_portable(const float *values, int64_t count, uint8_t *bytes) { return quantize(values, count, bytes); }

#ifdef __x86_64__
__attribute__((target("avx2,fma"))) Row quantize_avx2(const float *values, int64_t count, uint8_t *bytes) {
  return quantize(values, count, bytes);
}
#endif

Kernels kernels([[maybe_unused]] bool avx2) {
#ifdef __x86_64__
  if (avx2) {
    return {quantize_avx2, multiply_avx2};
  }
#endif
  return {quantize_portable, multiply_portable};
}

float weight_scale(const float *values, int64_t count) {
  float largest = 1e-20f;
  for (int64_t run = 0; run < count; run += kRun) {
    float sums[2][2] = {}; // by lane and sign
    for (int64_t i = run; i < std::min(run + kRun, count); i++) {
      TORCH_CHECK(std::isfinite(values[i]), "a weight is not finite");
      largest = std::max(largest, sums[i % kDepth / 2][values[i] < 0] += std::abs(values[i]));
    }
  }
  return largest / kLaneLimit;
}

} // namespace

char *spanstream_int8_pack(void **out, void *weight_handle, void *bias_handle) {
  return guarded([&] {
    const at::Tensor weight = tensor(weight_handle).contiguous(), bias = tensor(bias_handle).contiguous();
    TORCH_CHECK(weight.is_cpu() && weight.dim() == 2 && bias.numel() == weight.size(0), "int8 needs a layer on the CPU");
    const int64_t width = weight.size(0), depth = weight.size(1);
    const int64_t panels = parts(width, kColumns), groups = parts(depth, kRun) * kRun / kDepth;
    at::Tensor packed = at::zeros({panels, groups, kColumns, kDepth}, at::kChar);
    at::Tensor columns = at::zeros({3, panels * kColumns}, at::kFloat);
    int8_t *bytes = packed.data_ptr<int8_t>();
    float *scales = columns.data_ptr<float>(), *sums = scales + panels * kColumns, *biases = sums + panels * kColumns;
    for (int64_t column = 0; column < width; column++) {
      const float *values = weight.const_data_ptr<float>() + column * depth;
      const float scale = weight_scale(values, depth);
      int32_t sum = 0;
      for (int64_t i = 0; i < depth; i++) {
        const int8_t level = static_cast<int32_t>(values[i] / scale + std::copysign(0.5f, values[i]));
        bytes[((column / kColumns * groups + i / kDepth) * kColumns + column % kColumns) * kDepth + i % kDepth] = level;
        sum += level;
      }
      scales[column] = scale, sums[column] = sum, biases[column] = bias.const_data_ptr<float>()[column];
    }
    out[0] = new at::Tensor(packed), out[1] = new at::Tensor(columns);
  });
}

char *spanstream_int8_linear(void **out, void *input_handle, void *packed_handle, void *columns_handle, bool avx2) {
  return guarded([&] {
    const at::Tensor input = tensor(input_handle).contiguous(), &packed = tensor(packed_handle);
    const int64_t panels = packed.size(0), depth = packed.size(1) * kDepth, width = panels * kColumns;
    TORCH_CHECK(input.is_cpu() && input.dim() == 2 && parts(input.size(1), kRun) * kRun == depth,
                "an input of the shape ", input.sizes(), " doesn't fit this int8 layer");
    const int64_t count = input.size(0), inputs = input.size(1), height = parts(count, kRows) * kRows;
    const Kernels kernel = kernels(avx2);

    std::vector<uint8_t> bytes(height * depth);
    std::vector<Row> rows(height);
    const float *values = input.const_data_ptr<float>();
    at::parallel_for(0, count, 16, [&](int64_t from, int64_t to) {
      for (int64_t row = from; row < to; row++) {
        rows[row] = kernel.quantize(values + row * inputs, inputs, &bytes[row * depth]);
      }
    });

    // A block of rows stays in the cache while the panels pass over it. Threads
    // take a few panels at a time, so one that is interrupted holds up no other.
    constexpr int64_t kBlock = 64, kPanels = 4;
    const at::Tensor result = at::empty({height, width}, at::kFloat);
    const int8_t *weights = packed.const_data_ptr<int8_t>();
    const float *columns = tensor(columns_handle).const_data_ptr<float>();
    float *outputs = result.data_ptr<float>();
#pragma omp parallel for collapse(2) schedule(dynamic, kPanels)
    for (int64_t block = 0; block < height; block += kBlock) {
      for (int64_t first = 0; first < width; first += kColumns) {
        for (int64_t row = block; row < std::min(block + kBlock, height); row += kRows) {
          kernel.multiply({&bytes[row * depth], &rows[row], weights + first * depth, columns + first, columns + width + first,
                           columns + 2 * width + first, outputs + row * width + first, depth, width});
        }
      }
    }
    *out = new at::Tensor(result.narrow(0, 0, count));
  });
}
