#include "plugin/libraries/arrays/nested.h"

#include <fmt/ranges.h>

#include "plugin/libraries/element_types.h"
#include "plugin/runtime/containers.h"
#include "plugin/tensor/sources/rows.h"

namespace tensorpeek {
namespace {

// The number of rows is limited because each one is read to check its size.
constexpr int64_t max_rows = 1'000'000;

TypePtr element_type(const Type& sequence) {
  return sequence.kind() == Type::Kind::array ? sequence.target() : sequence.template_argument(0);
}

/// The addresses of the innermost containers' elements, in row-major order, and the shape so far.
struct Rows {
  Shape shape;
  std::vector<Address> addresses;
};

std::string subscripts(const std::vector<int64_t>& index) {
  return fmt::format("[{}]", fmt::join(index, "]["));
}

Result<void> collect_rows(const Object& container, std::vector<int64_t>& index, Rows& rows) {
  const Sequence sequence = TRY(as_sequence(container));
  if (rows.shape.size() == index.size()) rows.shape.push_back(sequence.size);
  if (sequence.size != rows.shape[index.size()]) {
    return fail("it is ragged: {} has {} elements, and {} has {}; pick one row, with its index",
                subscripts(std::vector<int64_t>(index.size())), rows.shape[index.size()],
                subscripts(index), sequence.size);
  }
  if (!is_sequence(sequence.first.type())) {
    rows.addresses.push_back(sequence.first.value().address);
    return {};
  }
  const int64_t count =
      element_count({rows.shape.begin(), rows.shape.begin() + std::ssize(index) + 1});
  if (count > max_rows) {
    return fail("it has {} rows or more, and the limit is {}: pick one, with its index", count,
                max_rows);
  }
  for (index.push_back(0); index.back() < sequence.size; ++index.back())
    TRY(collect_rows(TRY(sequence.at(index.back())), index, rows));
  index.pop_back();
  return {};
}

}  // namespace

bool has_separate_rows(const Object& object) {
  TypePtr type = is_sequence(object.type()) ? element_type(object.type()) : nullptr;
  while (type && is_fixed_array(*type)) type = element_type(*type);
  return type && is_sequence(*type);
}

Result<Descriptor> describe_nested(const Object& object) {
  size_t rank = 0;
  TypePtr element = object.program().intern(object.value().type);
  for (; element && is_sequence(*element); ++rank) element = element_type(*element);
  const DType* dtype = TRY(element_dtype(element));

  Rows rows;
  std::vector<int64_t> index;
  TRY(collect_rows(object, index, rows));
  // An empty container hides the sizes of the axes inside it, so those are 0.
  rows.shape.resize(rank);
  return validate(object.program(),
                  {.library = "container",
                   .dtype = dtype,
                   .layout = Layout::row_major(rows.shape),
                   .device = {Device::Kind::cpu},
                   .source = separate_rows(std::move(rows.addresses), rows.shape.back())});
}

}  // namespace tensorpeek
