#include "int8.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace int8 {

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
    __m256i lanes[kRows][2];
#pragma GCC unroll 4
    for (int64_t step = 0; step < kRun; step += kDepth) {
      const __m256i *weights = reinterpret_cast<const __m256i *>(t.panel + (run + step) * kColumns);
      _mm_prefetch(reinterpret_cast<const char *>(weights) + 1024, _MM_HINT_T0);
      const __m256i halves[2] = {_mm256_loadu_si256(weights), _mm256_loadu_si256(weights + 1)};
#pragma GCC unroll 4
      for (int64_t row = 0; row < kRows; row++) {
        const float *group = reinterpret_cast<const float *>(t.inputs + row * t.depth + run + step);
        const __m256i inputs = _mm256_castps_si256(_mm256_broadcast_ss(group));
#pragma GCC unroll 2
        for (int half = 0; half < 2; half++) {
          const __m256i products = _mm256_maddubs_epi16(inputs, halves[half]);
          lanes[row][half] = step == 0 ? products : _mm256_add_epi16(lanes[row][half], products);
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

__attribute__((target("avx512f,avx512vnni"))) void multiply_vnni(const Tile &t) {
  __m512i totals[kVnniRows][kPanels] = {};
  const int8_t *coming = t.coming;
  for (int64_t step = 0; step < t.depth; step += kDepth, coming += t.stride) {
    __builtin_prefetch(coming, 0, 2);
    __m512i weights[kPanels];
#pragma GCC unroll 4
    for (int64_t panel = 0; panel < kPanels; panel++) {
      weights[panel] = _mm512_loadu_si512(t.panel + (panel * t.depth + step) * kColumns);
    }
#pragma GCC unroll 6
    for (int64_t row = 0; row < kVnniRows; row++) {
      int32_t group;
      __builtin_memcpy(&group, t.inputs + row * t.depth + step, sizeof group);
      const __m512i inputs = _mm512_set1_epi32(group);
#pragma GCC unroll 4
      for (int64_t panel = 0; panel < kPanels; panel++) {
        // Around _mm512_dpbusd_epi32 GCC copies each total twice a step and runs out of registers, which costs 40%.
        asm("vpdpbusd %2, %1, %0" : "+v"(totals[row][panel]) : "v"(inputs), "v"(weights[panel]));
      }
    }
  }
#pragma GCC unroll 6
  for (int64_t row = 0; row < kVnniRows; row++) {
#pragma GCC unroll 4
    for (int64_t panel = 0; panel < kPanels; panel++) {
      const int64_t at = panel * kColumns;
      const __m512 offset = _mm512_mul_ps(_mm512_loadu_ps(t.sums + at), _mm512_set1_ps(t.rows[row].low));
      const __m512 product = _mm512_fmadd_ps(_mm512_cvtepi32_ps(totals[row][panel]), _mm512_set1_ps(t.rows[row].step), offset);
      _mm512_storeu_ps(t.out + row * t.width + at,
                       _mm512_fmadd_ps(product, _mm512_loadu_ps(t.scales + at), _mm512_loadu_ps(t.biases + at)));
    }
  }
}
#endif

} // namespace int8
