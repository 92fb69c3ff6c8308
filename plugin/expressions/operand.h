// From a value of the program to a tensor, with the flags that say how to read it.
#pragma once

#include "plugin/expressions/flags.h"
#include "plugin/target/object.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// The flags of every command that takes a tensor.
std::span<const Flag> tensor_flags();

/// Whether a subscript on the object is NumPy's, and not C++'s on the way to a tensor.
bool takes_numpy_subscripts(const Object& object, const Flags& arguments, size_t rank_of_shape);

/// Whether operators and methods treat the object as a tensor.
bool acts_as_tensor(const Object& object, const Flags& arguments);

/// Whether adding an integer to the object moves it along in memory, as it does in C++.
bool acts_as_pointer(const Object& object, const Flags& arguments);

/// Applies `--as`. The value is the address of an object of that type, or is such an object itself.
Result<Object> reinterpret(const Object& object, const std::string& name);

/// `name` is the object's expression. Unless `is_alone`, a flag may be meant for another operand.
Result<Descriptor> describe_operand(const Object& operand, std::string_view name,
                                    const Flags& arguments, bool is_alone);

}  // namespace tensorpeek
