// Reads libtorch's lists, tuples and dictionaries.
#pragma once

#include "plugin/runtime/maps.h"

namespace tensorpeek {

/// Returns true for a `c10::List`, an `ivalue::Tuple`, or an `intrusive_ptr` to such a tuple.
bool is_torch_sequence(const Type& type);

/// Returns a list or a tuple, or an IValue that holds one, as a `c10::ArrayRef<c10::IValue>`. An
/// IValue that holds a dictionary becomes a `c10::Dict`. Any other IValue is returned unchanged.
Result<Object> open_torch_container(const Object& container);

/// Returns the items of a `c10::Dict` or a `torch::OrderedDict`, in the order of their insertion.
/// Fails if there are over `most`.
Result<KeyedObjects> torch_dict_items(const Object& dict, size_t most);

/// The same for the OrderedDict at an address. Its keys must be strings.
Result<KeyedObjects> ordered_dict_items(const Program& program, Address dict,
                                        const TypePtr& value_type, size_t most);

/// These stand in for types that the debug information may lack.
const TypePtr& torch_tensor_type();
const TypePtr& module_holder_type();

}  // namespace tensorpeek
