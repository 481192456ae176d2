// Forced into every C++ file of the build. gotch was written for libtorch 2.1;
// three of its wrappers name signatures that 2.10 no longer has. spanstream
// calls none of them, so they only need to compile.
#pragma once

#include <ATen/core/Tensor.h>

#include <optional>
#include <stdexcept>
#include <tuple>

namespace torch {

inline at::Tensor _cslt_sparse_mm(const at::Tensor &, const at::Tensor &, const at::Tensor &, bool) {
  throw std::runtime_error("_cslt_sparse_mm is not available in this libtorch");
}

inline std::tuple<at::Tensor, at::Tensor> _scaled_mm(const at::Tensor &, const at::Tensor &, const at::Tensor &,
                                                     std::optional<at::ScalarType>, const at::Tensor &,
                                                     const at::Tensor &, const at::Tensor &) {
  throw std::runtime_error("_scaled_mm is not available in this libtorch");
}

inline std::tuple<at::Tensor, at::Tensor> _scaled_mm_out(at::Tensor &, at::Tensor &, const at::Tensor &,
                                                         const at::Tensor &, const at::Tensor &,
                                                         std::optional<at::ScalarType>, const at::Tensor &,
                                                         const at::Tensor &, const at::Tensor &) {
  throw std::runtime_error("_scaled_mm_out is not available in this libtorch");
}

} // namespace torch
