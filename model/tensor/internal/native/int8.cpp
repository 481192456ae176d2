// A linear layer in 8-bit integers. libtorch's own either need AVX-512 or give a
// whole batch one scale, so that a post's result would depend on its neighbours.
// Here each row of the input has its own.

#include "serving.h"

#include "int8.h"

#include <ATen/ops/zeros.h>

using namespace int8;

namespace {

// quantize rounds values, each times its factor. A NaN among them reaches the row's step, and so the output.
INLINE Row quantize(const float *values, const float *factors, int64_t count, uint8_t *bytes) {
  float low = 0, high = 0, poison = 0;
#pragma omp simd reduction(min : low) reduction(max : high) reduction(+ : poison) simdlen(32)
  for (int64_t i = 0; i < count; i++) {
    const float value = values[i] * factors[i];
    low = value < low ? value : low;
    high = value > high ? value : high;
    poison += value * 0;
  }
  // One level is given up so that 0, which most of a GELU's outputs and of a gradient are near, is exact.
  const float step = std::max(high - low, 1e-30f) / (kInputLimit - 1) + poison, inverse = 1 / step;
  low = -step * std::ceil(-low * inverse);
  if (std::isfinite(step)) {
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
      bytes[i] = static_cast<int32_t>((values[i] * factors[i] - low) * inverse + 0.5f);
    }
  }
  return {low, step};
}

struct Kernel {
  Row (*quantize)(const float *, const float *, int64_t, uint8_t *);
  void (*multiply)(const Tile &);
  int64_t rows, columns; // of a tile
};

Kernel kernel_for([[maybe_unused]] int instructions) {
#ifdef __x86_64__
  if (instructions == SPANSTREAM_VNNI) {
    return {widest<quantize>, multiply_vnni, kVnniRows, kPanels * kColumns};
  }
  if (instructions == SPANSTREAM_AVX2) {
    return {on_avx2<quantize>, multiply_avx2, kRows, kColumns};
  }
#endif
  return {quantize, multiply_portable, kRows, kColumns};
}

// heaviest_lane is the most that the weights of one sign add up to in a lane of the AVX2 kernel.
INLINE float heaviest_lane(const float *values, int64_t count) {
  float heaviest = 1e-20f;
  for (int64_t run = 0; run < count; run += kRun) {
    float rising[2] = {}, falling[2] = {}; // by lane
#pragma GCC unroll 16
    for (int i = 0; i < kRun; i++) {
      const float value = values[run + i];
      rising[i % kDepth / 2] += value > 0 ? value : 0, falling[i % kDepth / 2] += value < 0 ? -value : 0;
    }
    for (const float sum : {rising[0], rising[1], falling[0], falling[1]}) {
      heaviest = sum > heaviest ? sum : heaviest;
    }
  }
  return heaviest;
}

// Column is the size of a step, which is NaN if a weight is not finite, and the sum of the levels.
struct Column {
  float scale;
  int32_t sum;
};

// round_weights divides one output's weights by their factors and rounds them. values and levels are padded with zeros to whole runs.
// Every start does this for the whole encoder, so it calls nothing that would keep its loops from being vectorised.
INLINE Column round_weights(const float *weights, const float *factors, int64_t count, float *values, int8_t *levels, int instructions) {
  float largest = 1e-20f, poison = 0;
#pragma omp simd reduction(max : largest) reduction(+ : poison) simdlen(32)
  for (int64_t i = 0; i < count; i++) {
    const float size = __builtin_fabsf(values[i] = weights[i] / factors[i]);
    largest = size > largest ? size : largest;
    poison += size * 0;
  }
  if (poison != 0) {
    return {poison, 0};
  }
  const float scale = instructions == SPANSTREAM_AVX2 ? heaviest_lane(values, round_up(count, kRun)) / kLaneLimit : largest / 127;
  int32_t sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int64_t i = 0; i < count; i++) {
    const int32_t level = values[i] / scale + __builtin_copysignf(0.5f, values[i]);
    levels[i] = level, sum += level;
  }
  return {scale, sum};
}

} // namespace

char *spanstream_int8_pack(void **out, void *weight_handle, void *bias_handle, void *factors_handle, int instructions) {
  return guarded([&] {
    const Input weight(weight_handle);
    const float *bias = vector_of(bias_handle, weight.height), *factors = vector_of(factors_handle, weight.width);
    const int64_t width = round_up(weight.height, kPanels * kColumns), depth = round_up(weight.width, kRun), groups = depth / kDepth;
    at::Tensor packed = at::zeros({width / kColumns, groups, kColumns, kDepth}, at::kChar);
    at::Tensor columns = at::zeros({3, width}, at::kFloat);
    int8_t *bytes = packed.data_ptr<int8_t>();
    float *scales = columns.data_ptr<float>(), *sums = scales + width, *biases = sums + width;
    std::vector<float> values(depth);
    std::vector<int8_t> levels(depth);
    int8_t *rounded = levels.data();
    auto round = round_weights;
    if (instructions != SPANSTREAM_PORTABLE) {
      round = on_avx2<round_weights>;
    }
    for (int64_t column = 0; column < weight.height; column++) {
      const auto [scale, sum] = round(weight[column], factors, weight.width, values.data(), rounded, instructions);
      TORCH_CHECK(scale == scale, "a weight is not finite");
      int8_t *to = bytes + (column / kColumns * groups * kColumns + column % kColumns) * kDepth;
      for (int64_t group = 0; group < groups; group++) {
        __builtin_memcpy(to + group * kColumns * kDepth, rounded + group * kDepth, kDepth);
      }
      scales[column] = scale, sums[column] = sum, biases[column] = bias[column];
    }
    out[0] = new at::Tensor(packed), out[1] = new at::Tensor(columns);
  });
}

at::Tensor Int8Layer::operator()(const at::Tensor &input) const {
  const Input x(input);
  const float *smoothing = vector_of(factors, x.width);
  const Kernel kernel = kernel_for(instructions);
  const int64_t depth = packed.size(1) * kDepth, width = packed.size(0) * kColumns, height = round_up(x.height, kernel.rows);

  std::vector<uint8_t> bytes(height * depth);
  std::vector<Row> rows(height);
  at::parallel_for(0, x.height, 16, [&](int64_t row, int64_t end) {
    for (; row < end; row++) {
      rows[row] = kernel.quantize(x[row], smoothing, x.width, &bytes[row * depth]);
    }
  });

  // A block of rows stays in the cache while the panels pass over it. Threads
  // take a few panels at a time, so one that is interrupted holds up no other.
  constexpr int64_t kCacheLine = 64;
  const int64_t block_rows = kernel.rows * (instructions == SPANSTREAM_VNNI ? 44 : 16); // such CPUs have twice the cache
  const Output result(height, width);
  const int8_t *weights = packed.const_data_ptr<int8_t>();
  const float *constants = vector_of(columns, 3 * width);
#pragma omp parallel for collapse(2) schedule(dynamic, 4)
  for (int64_t block = 0; block < height; block += block_rows) {
    for (int64_t first = 0; first < width; first += kernel.columns) {
      const int64_t tiles = std::min(block_rows, height - block) / kernel.rows, stride = std::min(kCacheLine, (kernel.columns * kDepth + tiles - 1) / tiles);
      const int8_t *coming = weights + (first + kernel.columns) % width * depth;
      for (int64_t row = block; row < block + tiles * kernel.rows; row += kernel.rows, coming += stride * depth / kDepth) {
        kernel.multiply({&bytes[row * depth], &rows[row], weights + first * depth, constants + first, constants + width + first,
                         constants + 2 * width + first, result[row] + first, depth, width, coming, stride});
      }
    }
  }
  return result.owner.narrow(0, 0, x.height).narrow(1, 0, outputs);
}

char *spanstream_int8_linear(void **out, void *input, spanstream_int8_layer layer) {
  return guarded([&] { *out = new at::Tensor(Int8Layer(layer)(tensor(input))); });
}
