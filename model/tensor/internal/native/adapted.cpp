// Training an adapter beside a frozen int8 layer. The frozen products, forward and
// backward, are nine tenths of a step's arithmetic, and neither needs to be exact.

#include "serving.h"

#include <torch/csrc/autograd/function.h>
#include <torch/csrc/autograd/functions/utils.h>

namespace {

using torch::autograd::variable_list;

struct AdaptedBackward : torch::autograd::Node {
  Int8Layer transposed;
  at::Tensor input, down, up, reduced;

  explicit AdaptedBackward(Int8Layer layer) : transposed(std::move(layer)) {}

  variable_list apply(variable_list &&gradients) override {
    const at::Tensor outer = gradients[0].contiguous(), inner = outer.mm(up.t());
    at::Tensor of_input;
    if (should_compute_output(0)) {
      of_input = transposed(outer).addmm_(inner, down.t());
    }
    return {of_input, input.t().mm(inner), reduced.t().mm(outer)};
  }

  void release_variables() override { input.reset(), reduced.reset(); }
};

} // namespace

char *spanstream_int8_adapted(void **out, void *input_handle, void *down_handle, void *up_handle, spanstream_int8_layer layer,
                              spanstream_int8_layer transposed) {
  return guarded([&] {
    const at::Tensor &input = tensor(input_handle), &down = tensor(down_handle), &up = tensor(up_handle);
    const at::Tensor reduced = input.detach().mm(down.detach());
    const at::Tensor result = Int8Layer(layer)(input).addmm_(reduced, up.detach()).tensor_data();
    if (torch::autograd::compute_requires_grad(input, down, up)) {
      const auto backward = std::make_shared<AdaptedBackward>(Int8Layer(transposed));
      backward->input = input.detach(), backward->down = down.detach(), backward->up = up.detach(), backward->reduced = reduced;
      backward->set_next_edges(torch::autograd::collect_next_edges(input, down, up));
      torch::autograd::set_history(result, backward);
    }
    *out = new at::Tensor(result);
  });
}
