#include "native.h"
#include "guard.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/full.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/linalg_vector_norm.h>
#include <ATen/ops/stack.h>
#include <c10/core/GradMode.h>

#include <cstdlib>
#include <cstring>
#include <malloc.h>
#include <vector>

// This runs before Go starts any thread, as setenv must.
__attribute__((constructor)) static void tune_memory() {
  // oneDNN keeps a compiled kernel for each batch shape; its default of 1,024 takes hundreds of MB.
  setenv("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64", /*overwrite=*/0);
#ifdef __GLIBC__
  // By default glibc returns every large block to the kernel, and each batch
  // then pays for its activations in page faults.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
}

void spanstream_trim_memory(void) {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

char *spanstream_set_threads(int count) {
  return guarded([&] {
    // A thread's first parallel op would otherwise take the count set last by any
    // thread. libtorch and this file each keep their own note that it has happened.
    at::get_num_threads();
    at::internal::lazy_init_num_threads();
    at::set_num_threads(count);
  });
}

char *spanstream_seed(uint64_t seed) {
  return guarded([&] { at::manual_seed(seed); });
}

// gotch's wrapper leaks the name of the approximation on every call.
char *spanstream_gelu(void **out, void *input) {
  return guarded([&] { *out = new at::Tensor(at::gelu(tensor(input))); });
}

char *spanstream_gradient_norm(double *norm, void **weights, int count) {
  return guarded([&] {
    std::vector<at::Tensor> norms;
    for (int i = 0; i < count; i++) {
      if (const auto &gradient = tensor(weights[i]).grad(); gradient.defined()) {
        norms.push_back(at::linalg_vector_norm(gradient));
      }
    }
    *norm = norms.empty() ? 0 : at::linalg_vector_norm(at::stack(norms)).item<double>();
  });
}

char *spanstream_adamw(void *weight, void *mean, void *variance, double rate, double decay, double gradient_scale,
                       int64_t step) {
  return guarded([&] {
    c10::NoGradGuard no_grad;
    at::Tensor gradient = std::move(tensor(weight).mutable_grad());
    tensor(weight).mutable_grad().reset();
    if (!gradient.defined() || rate == 0) {
      return;
    }
    gradient = gradient.contiguous().mul_(gradient_scale);
    const at::Tensor steps = at::full({}, step, gradient.options().dtype(at::kFloat));
    at::_fused_adamw_({tensor(weight)}, {gradient}, {tensor(mean)}, {tensor(variance)}, {}, {steps}, rate,
                      /*beta1=*/0.9, /*beta2=*/0.99, decay, /*eps=*/1e-8, /*amsgrad=*/false, /*maximize=*/false);
  });
}
