// Serving kernels that look along sequences, which lie end to end without padding.
// starts holds each sequence's first row, then the number of rows.

#include "serving.h"

#include <numeric>

namespace {

// lstm_cell finishes one step. gates is the state's part of them, and inputs the word's.
INLINE void lstm_cell(const float *gates, const float *inputs, float *cell, float *state, int64_t size) {
#pragma omp simd
  for (int64_t i = 0; i < size; i++) {
    const float input = sigmoid(gates[i] + inputs[i]), forget = sigmoid(gates[size + i] + inputs[size + i]);
    const float update = 2 * sigmoid(2 * (gates[2 * size + i] + inputs[2 * size + i])) - 1;
    cell[i] = forget * cell[i] + input * update;
    state[i] = sigmoid(gates[3 * size + i] + inputs[3 * size + i]) * (2 * sigmoid(2 * cell[i]) - 1);
  }
}

// lstm steps through sequences side by side, longest first, so that each step reads the weights once.
void lstm(ConstMatrix inputs, ConstMatrix weights, int64_t size, const int64_t *starts, int64_t count, bool reversed, Matrix out) {
  const auto length = [&](int64_t sequence) { return starts[sequence + 1] - starts[sequence]; };
  std::vector<int64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int64_t a, int64_t b) { return length(a) > length(b); });
  std::vector<float> scratch(6 * size * count);
  const Matrix states{scratch.data(), size}, cells{states[count], size}, gates{cells[count], 4 * size};
  for (int64_t step = 0; step < length(order[0]); step++) {
    while (length(order[count - 1]) <= step) {
      count--;
    }
    multiply(states, weights, gates, count, size, 4 * size);
    for (int64_t i = 0; i < count; i++) {
      const int64_t row = reversed ? starts[order[i] + 1] - 1 - step : starts[order[i]] + step;
      widest<lstm_cell>(gates[i], inputs[row], cells[i], states[i], size);
      std::copy_n(states[i], size, out[row]);
    }
  }
}

INLINE float larger(float a, float b) { return a > b ? a : b; }
INLINE float max_of(const Lanes &l) { return larger(larger(larger(l[0], l[4]), larger(l[1], l[5])), larger(larger(l[2], l[6]), larger(l[3], l[7]))); }

// softmax works on whole vectors; the padding past length gets next to no weight, and is never read.
// Rows are short, so each step goes over all of them, and none waits for the last row's result.
INLINE void softmax(Matrix scores, int64_t length, float scale) {
  const int64_t vectors = scores.stride / kLanes;
  for (int64_t query = 0; query < length; query++) {
    std::fill(scores[query] + length, scores[query + 1], -INFINITY);
  }
  for (int64_t query = 0; query < length; query++) {
    Lanes *row = reinterpret_cast<Lanes *>(scores[query]), tops = row[0];
    for (int64_t i = 1; i < vectors; i++) {
      tops = row[i] > tops ? row[i] : tops;
    }
    const float top = max_of(tops);
    for (int64_t i = 0; i < vectors; i++) {
      row[i] = (row[i] - top) * scale;
    }
  }
#pragma omp simd simdlen(32)
  for (int64_t i = 0; i < length * scores.stride; i++) {
    scores.values[i] = exponential(scores.values[i]);
  }
  for (int64_t query = 0; query < length; query++) {
    Lanes *row = reinterpret_cast<Lanes *>(scores[query]), totals = row[0];
    for (int64_t i = 1; i < vectors; i++) {
      totals += row[i];
    }
    const float share = 1 / sum_of(totals);
    for (int64_t i = 0; i < vectors; i++) {
      row[i] *= share;
    }
  }
}

} // namespace

void attend(ConstMatrix queries, ConstMatrix keys, ConstMatrix values, Matrix out, int64_t length, int64_t size, Matrix by_feature, Matrix shares) {
  transpose(keys, by_feature, length, size);
  multiply(queries, by_feature, shares, length, size, shares.stride);
  widest<softmax>(shares, length, 1 / std::sqrt(float(size)));
  multiply(shares, values, out, length, length, size);
}

char *spanstream_serving_lstm(void **out, void *inputs_handle, void *weight_handle, const int64_t *starts, int count,
                              bool reversed) {
  return guarded([&] {
    const Input inputs(inputs_handle), weight(weight_handle);
    const int64_t size = weight.height;
    TORCH_CHECK(weight.width == 4 * size && inputs.width == 4 * size && inputs.height == starts[count],
                "an LSTM's inputs of the shape ", inputs.owner.sizes(), " don't fit its weights or its sequences");
    const Output result(inputs.height, size);
    at::parallel_for(0, count, 6, [&](int64_t from, int64_t to) { lstm(inputs, weight, size, starts + from, to - from, reversed, result); });
    *out = new at::Tensor(result.owner);
  });
}

char *spanstream_serving_attention(void **out, void *query_handle, void *key_handle, void *value_handle, int heads,
                                   const int64_t *starts, int count) {
  return guarded([&] {
    const Input queries(query_handle), keys(key_handle), values(value_handle);
    TORCH_CHECK(queries.owner.sizes() == keys.owner.sizes() && queries.owner.sizes() == values.owner.sizes() &&
                    queries.width % heads == 0 && queries.height == starts[count],
                "attention's inputs of the shape ", queries.owner.sizes(), " don't fit each other, its heads or its sequences");
    const int64_t size = queries.width / heads;
    const Output result(queries.height, queries.width);
    at::parallel_for(0, count, 1, [&](int64_t sequence, int64_t end) {
      for (; sequence < end; sequence++) {
        const int64_t first = starts[sequence], length = starts[sequence + 1] - first, padded = round_up(length, kLanes);
        std::vector<float> scratch((size + length) * padded);
        const Matrix by_feature{scratch.data(), padded}, scores{by_feature[size], padded};
        for (int64_t head = 0; head < queries.width; head += size) {
          attend({queries[first] + head, queries.stride}, {keys[first] + head, keys.stride}, {values[first] + head, values.stride},
                 {result[first] + head, result.stride}, length, size, by_feature, scores);
        }
      }
    });
    *out = new at::Tensor(result.owner);
  });
}
