// Works out from the debug information where the numbers are in a value of a small type: a struct
// of numbers, a fixed-size tensor, an array of those, or a dual number.
#pragma once

#include "plugin/target/object.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Locates values of one type inside a larger value. The layout counts bytes.
struct Part {
  TypePtr type;
  Layout layout;
};

struct Contents {
  const DType* dtype;
  /// Unless this is `none`, the numbers have this format, and the dtype is what they are shown as.
  WideFormat format = WideFormat::none;
  /// This counts bytes. Only its shape is used if there are `uneven_offsets`.
  Layout layout;
  /// Where no strides reach the numbers, this has the offset of each, in row-major order.
  std::vector<int64_t> uneven_offsets;
  std::vector<std::string> marks;
  /// These are the names of a struct's members, in the order of their numbers.
  std::vector<std::string> members;

  int number_bytes() const { return format == WideFormat::none ? dtype->block_bytes : 16; }
  /// Gives the offset of each number. It gives none if they are over the limit.
  std::vector<int64_t> offsets() const;
};

/// Returns nothing unless all that the type stores is numbers of one dtype.
std::optional<Contents> contents_of(const Program& program, const Part& part);
std::optional<Contents> contents_of(const Program& program, const TypePtr& type);

/// Fails unless a tensor can be made of such elements. It is for a library's `check_supported`.
Result<void> check_elements(const TypePtr& element);

/// Returns the elements of the part, if it is an array or a fixed-size tensor of structs.
std::optional<Part> elements_of(const Program& program, const Part& part);

/// Appends the axes of `inner` to those of `outer`, and adds their offsets.
Layout nested_layout(Layout outer, const Layout& inner);

}  // namespace tensorpeek
