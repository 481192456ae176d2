// The layout of an int8 layer, and the kernels that multiply by it.
#pragma once

#include <cstdint>

namespace int8 {

// A tile of the output is kRows × kColumns. Packed weights are laid out as
// [panel of kColumns][group of kDepth inputs][column][input].
constexpr int64_t kRows = 4, kColumns = 16, kDepth = 4;

// The VNNI kernel has twice the registers. It takes more rows, and kPanels panels at once, so every layer has a multiple of that.
constexpr int64_t kVnniRows = 6, kPanels = 4;

// The AVX2 kernel sums a run of kRun inputs in two 16-bit lanes, eight products
// each, before it widens them; that saves a third of its multiplications. The sums
// are exact because a lane's weights of either sign are scaled to add up to
// kLaneLimit at most: 255 · (124 + 8 roundings of ½) < 2¹⁵.
constexpr int64_t kRun = 16;
constexpr float kLaneLimit = 124, kInputLimit = 255;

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
  // While it computes, the VNNI kernel fetches its share of the next panels from memory: stride bytes a step.
  const int8_t *coming;
  int64_t stride;
};

void multiply_portable(const Tile &);
void multiply_avx2(const Tile &);
void multiply_vnni(const Tile &); // on kVnniRows rows and kPanels panels

} // namespace int8
