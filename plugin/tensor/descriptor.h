// What a reader makes of a value: the metadata of a tensor, and the source of its elements.
#pragma once

#include <functional>

#include "formatter/array/header.h"
#include "formatter/base/record.h"
#include "plugin/target/program.h"
#include "plugin/tensor/device.h"
#include "plugin/tensor/dialect.h"

namespace tensorpeek {

class ElementSource;
using SourcePtr = std::shared_ptr<const ElementSource>;

struct Descriptor {
  std::string_view library;
  const DType* dtype = nullptr;
  /// The offsets of the layout mean something only to the source.
  Layout layout;
  Device device;
  Marks marks;
  /// This is null where the library has not allocated the elements.
  SourcePtr source;
  /// Why there are no values. It is empty if there are.
  std::string no_values_reason;

  /// Whether the library keeps the channels of an image in the order blue, green, red.
  bool is_bgr = false;
  /// This is null where spellings mean what they do in NumPy.
  const Dialect* dialect = nullptr;
  Orientation orientation = Orientation::none;
  /// More lines for `tensor info`.
  Record details;
  /// This is set if the tensor has a gradient.
  std::function<Result<Descriptor>(const Program&)> grad;
  /// A reader sets this to the type of elements that have no dtype, such as structs. The dtype then
  /// gives only their size, until `numbers_in` makes a tensor of the numbers inside them.
  TypePtr element;

  Header header() const { return {dtype, layout.shape, device.name(), marks}; }
  /// The size of the elements if they were side by side. It saturates at the largest int64.
  int64_t byte_count() const;
};

/// Fails unless the program is 64-bit, as the readers know no other layouts.
Result<void> check_pointer_width(const Program& program);

/// A reader calls this before it makes room for that many axes.
Result<void> check_rank(int64_t rank);
/// These fail for a shape that no tensor can have, and for strides that do not go with it.
Result<void> check_shape(const Shape& shape);
Result<void> check_layout(const Layout& layout);

/// Turns the tensor's strides from bytes into elements, or else gives it a `no_values_reason`.
void strides_from_bytes(Descriptor& tensor);

/// The one check between the readers and the rest. An impossible shape is an error. Elements that
/// are outside the storage, or in freed memory, give the tensor a `no_values_reason`. Otherwise it
/// has a source, and no arithmetic on its offsets overflows.
Result<Descriptor> validate(const Program& program, Descriptor tensor);

/// Fails with the tensor's `no_values_reason`, if it has one.
Result<void> check_has_values(const Descriptor& tensor);

/// Validates in place the tensors that another is made of. It fails if one has no values.
Result<void> validate_parts(const Program& program, std::initializer_list<Descriptor*> parts);

}  // namespace tensorpeek
