// Pointers, addresses and containers as tensors.
#pragma once

#include "plugin/expressions/flags.h"
#include "plugin/target/object.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Applies `--shape`, `--dtype` and the other flags of a buffer. A container needs none of them.
/// `name` is the object's expression, for a hint to put a subscript on.
Result<Descriptor> describe_buffer(const Object& object, std::string_view name,
                                   const Flags& arguments);

/// The same, but the result is for `numbers_in`, as its elements may be structs.
Result<Descriptor> describe_elements(const Object& object, std::string_view name,
                                     const Flags& arguments);

/// The error for an array whose elements are not numbers, with advice where there is some.
Failure no_numbers(const Program& program, const TypePtr& element, std::string_view name);

/// Fails if one of those flags is given. `found` says what the operand is instead.
Result<void> refuse_buffer_flags(const Flags& arguments, std::string_view found);

}  // namespace tensorpeek
