#include "plugin/libraries/arrays/nested.h"

#include <fmt/ranges.h>

#include "plugin/libraries/element_buffer.h"
#include "plugin/target/heap/freed.h"
#include "plugin/tensor/sources/rows.h"
#include "plugin/tensor/sources/storage.h"
#include "plugin/tensor/sources/unpacked.h"

namespace tensorpeek {
namespace {

// The number of rows is limited because each one is read to check its size.
constexpr int64_t max_rows = 1'000'000;
// A table of pointers is read at once, so it may be longer.
constexpr int64_t max_pointers = 10'000'000;
// It takes several reads to ask the allocator about a row.
constexpr size_t rows_checked_for_freeing = 256;

/// Returns true for a container, or an array of them, whose elements are stored elsewhere.
bool refers_to_elements(TypePtr type) {
  while (type && is_fixed_array(*type)) type = element_type_of(*type);
  return type && (is_sequence(*type) || is_bit_vector(*type));
}

/// The addresses of the innermost containers' elements, in row-major order, and the shape so far.
struct Rows {
  Shape shape;
  std::vector<Address> addresses;
};

std::string subscripts(const std::vector<int64_t>& index) {
  return fmt::format("[{}]", fmt::join(index, "]["));
}

Result<void> check_size(int64_t size, const std::vector<int64_t>& index, Rows& rows) {
  if (rows.shape.size() == index.size()) rows.shape.push_back(size);
  if (size == rows.shape[index.size()]) return {};
  return fail("it is ragged: {} has {} elements, and {} has {}; pick one row, with its index",
              subscripts(std::vector<int64_t>(index.size())), rows.shape[index.size()],
              subscripts(index), size);
}

Result<void> collect_rows(const Object& container, size_t rank, std::vector<int64_t>& index,
                          Rows& rows) {
  const bool is_row = index.size() + 1 == rank;
  if (is_row && is_bit_vector(container.type())) {
    const Bits bits = TRY(as_bits(container));
    rows.addresses.push_back(bits.data);
    return check_size(bits.size, index, rows);
  }
  const Sequence sequence = TRY(as_sequence(container));
  TRY(check_size(sequence.size, index, rows));
  if (is_row) {
    if (sequence.blocks) return fail("its rows are deques: pick one, with its index");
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
    TRY(collect_rows(TRY(sequence.at(index.back())), rank, index, rows));
  index.pop_back();
  return {};
}

Result<void> check_pointer_count(int64_t count) {
  if (count <= max_pointers) return {};
  return fail("it has {} separate rows or blocks, and the limit is {}", count, max_pointers);
}

Result<void> append_pointers(const Object& table, int64_t count, std::vector<Address>& pointers) {
  pointers.resize(pointers.size() + count);
  if (count == 0) return {};
  return table.read(0, std::as_writable_bytes(std::span(pointers).last(count)));
}

Descriptor in_rows(Descriptor array, Layout layout, std::vector<Address> rows, int64_t length) {
  array.library = "container";
  array.layout = std::move(layout);
  array.device = {Device::Kind::cpu};
  array.source = separate_rows(std::move(rows), length, array.dtype->block_bytes);
  return array;
}

Result<Descriptor> describe_deque(const Sequence& deque, const Sequence::Blocks& blocks) {
  const int64_t count =
      deque.size == 0 ? 0 : ((blocks.skipped + deque.size - 1) / blocks.length) + 1;
  TRY(check_pointer_count(count));
  std::vector<Address> rows;
  TRY(append_pointers({deque.first.program(), {deque.first.value().type, blocks.table}}, count,
                      rows));
  return in_rows(TRY(array_of(deque.first.value().type)), {{deque.size}, {1}, blocks.skipped},
                 std::move(rows), blocks.length);
}

Result<Descriptor> describe_bits(const Program& program, Rows rows) {
  const int64_t row_bytes = (rows.shape.back() + 7) / 8;
  const Layout all = Layout::row_major({element_count({std::ssize(rows.addresses), row_bytes})});
  Descriptor tensor = in_rows({.dtype = &dtype("uint8")}, all, rows.addresses, row_bytes);
  if (rows.addresses.size() == 1) tensor.source = in_program(rows.addresses[0]);
  tensor = TRY(validate(program, std::move(tensor)));
  tensor.source = unpacked_bits(tensor);
  tensor.dtype = &dtype("bool");
  Shape padded = rows.shape;
  padded.back() = 8 * row_bytes;
  tensor.layout = {std::move(rows.shape), Layout::row_major(padded).strides};
  return tensor;
}

/// Looks at all of a few rows, and at evenly spaced ones of many.
Result<void> check_not_freed(const Program& program, const std::vector<Address>& rows) {
  const size_t count = std::min(rows.size(), rows_checked_for_freeing);
  for (size_t i = 0; i < count; ++i) {
    const Address row = rows[i * (rows.size() - 1) / std::max<size_t>(count - 1, 1)];
    if (is_freed(program, row)) return fail("the memory at {:#x} has been freed", row);
  }
  return {};
}

}  // namespace

bool has_separate_rows(const Type& type) {
  return is_bit_vector(type) ||
         (is_sequence(type) && (is_deque(type) || refers_to_elements(element_type_of(type))));
}

Result<Descriptor> describe_nested(const Object& object) {
  size_t rank = 0;
  TypePtr element = object.program().intern(object.value().type);
  for (; refers_to_elements(element) && !is_bit_vector(*element); ++rank)
    element = element_type_of(*element);
  const bool has_bits = element && is_bit_vector(*element);
  if (has_bits) ++rank;
  if (rank == 1 && !has_bits) {
    const Sequence sequence = TRY(as_sequence(object));
    if (sequence.blocks) return describe_deque(sequence, *sequence.blocks);
  }
  const Descriptor array = has_bits ? Descriptor() : TRY(array_of(element));

  Rows rows;
  std::vector<int64_t> index;
  TRY(collect_rows(object, rank, index, rows));
  // An empty container hides the sizes of the axes inside it, so those are 0.
  rows.shape.resize(rank);
  if (has_bits) return describe_bits(object.program(), std::move(rows));
  return in_rows(array, Layout::row_major(rows.shape), std::move(rows.addresses),
                 rows.shape.back());
}

Result<Descriptor> describe_row_pointers(const Object& table, size_t depth, Descriptor array,
                                         const Shape& shape) {
  const Program& program = table.program();
  TRY(check_shape(shape));
  std::vector<Address> rows;
  TRY(check_pointer_count(shape[0]));
  if (!table.value().held) TRY(check_not_freed(program, {table.value().address}));
  TRY(append_pointers(table, shape[0], rows));
  for (size_t axis = 1; axis < depth; ++axis) {
    TRY(check_pointer_count(element_count({std::ssize(rows), shape[axis]})));
    TRY(check_not_freed(program, rows));
    for (const Address inner : std::exchange(rows, {}))
      TRY(append_pointers({program, {table.value().type, inner}}, shape[axis], rows));
  }
  TRY(check_not_freed(program, rows));
  const int64_t length = element_count({shape.begin() + static_cast<int64_t>(depth), shape.end()});
  array = in_rows(std::move(array), Layout::row_major(shape), std::move(rows), length);
  array.library = "pointer";
  return array;
}

}  // namespace tensorpeek
