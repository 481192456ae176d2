#pragma once

#include <ATen/core/Tensor.h>

#include <cstring>

inline at::Tensor &tensor(void *handle) { return *static_cast<at::Tensor *>(handle); }

// guarded turns an exception into a message for Go to free.
template <typename Body> char *guarded(Body body) {
  try {
    body();
    return nullptr;
  } catch (const std::exception &error) {
    return strdup(error.what());
  }
}
