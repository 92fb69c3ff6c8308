// AutogradMeta           { vptr; string name; Tensor grad; Node* grad_fn; ...;
//                          bool requires_grad; }
// DifferentiableViewMeta { AutogradMeta; optional<ViewInfo { Tensor base; ... }> backward; ... }

#include "plugin/libraries/libtorch/tensor_impl.h"

namespace tensorpeek {
namespace {

struct Autograd {
  Address grad = 0, grad_fn = 0;
  bool requires_grad = false;
};

Result<Autograd> read_autograd(const Program& program, const AutogradLayout& layout, Address meta) {
  if (meta == 0) return Autograd{};
  const auto [grad, grad_fn] = TRY(program.read<std::array<Address, 2>>(meta + layout.grad_fn - 8));
  return Autograd{grad, grad_fn,
                  grad_fn != 0 || TRY(program.read<uint8_t>(meta + layout.requires_grad)) != 0};
}

// A view requires grad if its base does. The offset of the base is unknown, so this takes the first
// of the view's own words that points to a tensor with the same storage.
bool base_requires_grad(const Program& program, const AutogradLayout& layout,
                        const TorchImpl& view) {
  using Words = std::array<Address, 12>;
  for (const Address word :
       program.read<Words>(view.members.autograd + layout.requires_grad + 8).value_or(Words{})) {
    const auto base = word > 0xffff ? load_torch_impl(program, word) : fail("not a pointer");
    if (!base || base->members.storage != view.members.storage) continue;
    return read_autograd(program, layout, base->members.autograd)
        .value_or(Autograd{})
        .requires_grad;
  }
  return false;
}

/// Returns the name of a grad_fn, or an empty string if PyTorch's name for it may differ from the
/// name of its class.
std::string node_name(const Program& program, Address node) {
  const auto found = class_of_object(program, node);
  if (!found || found->is_template || !found->name().starts_with("torch::autograd::")) return {};
  const std::string name = found->name().substr(found->name().rfind(':') + 1);
  return name == "PyNode" ? "" : name;
}

}  // namespace

void add_autograd(const Program& program, const TorchImpl& impl, Descriptor& tensor) {
  Autograd state;
  bool is_view = false;
  if (impl.members.autograd != 0) {
    const auto layout = autograd_layout(program);
    const auto meta = class_of_object(program, impl.members.autograd);
    const auto read =
        layout && meta ? read_autograd(program, *layout, impl.members.autograd) : fail("unknown");
    if (!read) {
      tensor.details.line("requires_grad", "unknown for this build of libtorch");
      tensor.marks.others.emplace_back("requires_grad=unknown");
      tensor.grad = [](const Program& /*later*/) -> Result<Descriptor> {
        return fail("its gradient is unknown: tensorpeek cannot find it in this build of libtorch");
      };
      return;
    }
    state = *read;
    is_view = meta->name() == "torch::autograd::DifferentiableViewMeta";
    state.requires_grad =
        state.requires_grad || (is_view && base_requires_grad(program, *layout, impl));
  }

  tensor.marks.requires_grad = state.requires_grad;
  tensor.details.line("requires_grad", state.requires_grad);
  if (state.grad_fn != 0) {
    // After an in-place change, PyTorch replaces a view's grad_fn the next time it is asked for.
    // The stored one is therefore reliable only while the version counter is 0.
    const bool certain =
        !is_view || program.read<uint32_t>(impl.members.version + impl.layout.first_member) == 0U;
    if (certain) tensor.marks.grad_fn = node_name(program, state.grad_fn);
    tensor.details.line("grad_fn",
                        tensor.marks.grad_fn.empty() ? "not known" : tensor.marks.grad_fn);
  }
  if (state.grad != 0 && state.grad != impl.layout.undefined) {
    tensor.grad = [grad = state.grad](const Program& later) {
      return read_torch_impl(later, grad);
    };
  }
}

Address torch_grad_impl(const Program& program, Address address) {
  const auto impl = load_torch_impl(program, address);
  const auto layout = impl ? autograd_layout(program) : std::nullopt;
  if (!layout) return 0;
  const Address grad =
      read_autograd(program, *layout, impl->members.autograd).value_or(Autograd{}).grad;
  return grad == impl->layout.undefined ? 0 : grad;
}

}  // namespace tensorpeek
