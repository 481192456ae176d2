#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Tensors are at::Tensor pointers, as in gotch. A char * result is an error
// message for the caller to free, or null.

char *spanstream_load_cuda(void);
char *spanstream_set_threads(int count);
char *spanstream_seed(uint64_t seed);
char *spanstream_gelu(void **out, void *input);
char *spanstream_gradient_norm(double *norm, void **weights, int count);
char *spanstream_adamw(void *weight, void *mean, void *variance, double rate, double decay, double gradient_scale,
                       int64_t step);
char *spanstream_serving_gelu(void **out, void *input);
char *spanstream_serving_lstm(void **out, void *inputs, void *weight, const int64_t *starts, int count, bool reversed);
char *spanstream_int8_pack(void **out, void *weight, void *bias);
char *spanstream_int8_linear(void **out, void *input, void *packed, void *columns, bool avx2);

#ifdef __cplusplus
}
#endif
