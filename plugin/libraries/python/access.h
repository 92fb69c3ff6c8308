// Gives what `object.name` and `object[key]` do in Python, without running it. Besides the built-in
// containers, it knows the `__getattr__` and `__getitem__` of PyTorch's modules and of
// transformers' inputs and outputs. Any other is refused.
#pragma once

#include <array>
#include <variant>

#include "plugin/runtime/cpython/attributes.h"

namespace tensorpeek {

/// These are the dicts in which a torch.nn.Module keeps its state, in the order of `state_dict()`.
inline constexpr std::array<std::string_view, 3> module_dicts{"_parameters", "_buffers",
                                                              "_modules"};

Result<bool> derives_from_torch_module(const Python& python, const PythonClass& type);

Result<Address> python_attribute(const Python& python, Address object, std::string_view name);

/// Fails if a tensor's class replaces the library's own method or property of this name.
Result<void> check_not_overridden(const Python& python, Address tensor, std::string_view name);

/// Returns the mask of a NumPy masked array, or 0 for one with none and for any other object.
Address mask_of(const Python& python, Address object);

/// Says where a container keeps its items, and what an integer subscript means.
struct Subscripting {
  enum class Integers : uint8_t { are_keys, are_positions, are_written_as_keys };

  /// This is the attribute that holds the list, tuple or dict. It is empty for the object itself.
  std::string_view holder;
  Integers integers = Integers::are_keys;
  /// This is the attribute that holds the length, if that may differ from the holder's.
  std::string_view length;
};

/// Returns nullopt for a class that takes no subscripts, and fails for one that computes them.
Result<std::optional<Subscripting>> subscripting_of(const Python& python, const PythonClass& type);

/// Returns the list, tuple or dict that holds a container's items.
Result<Address> holder_of(const Python& python, Address object, const Subscripting& how);

/// A key of the last kind is an object that is found by its identity, as a tensor is.
using PythonKey = std::variant<int64_t, std::string, Address>;

Result<Address> python_item(const Python& python, Address object, const Subscripting& how,
                            const PythonKey& key);

}  // namespace tensorpeek
