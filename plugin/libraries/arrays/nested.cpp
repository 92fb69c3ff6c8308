#include "plugin/libraries/arrays/nested.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "plugin/libraries/library.h"
#include "plugin/runtime/containers.h"
#include "plugin/tensor/read.h"

namespace tensorpeek {
namespace {

// Each row is visited, to see that it has the size of the first.
constexpr int64_t most_rows = 1'000'000;

TypePtr element_type(const Type& sequence) {
  return sequence.kind() == Type::Kind::array ? sequence.target() : sequence.template_argument(0);
}

/// The innermost containers, in order.
struct Rows {
  Shape shape;
  std::vector<Address> addresses;
};

std::string subscripts(const std::vector<int64_t>& index) {
  return fmt::format("[{}]", fmt::join(index, "]["));
}

Result<void> collect(const Object& container, std::vector<int64_t>& index, Rows& rows) {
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
  if (count > most_rows) {
    return fail("it has {} rows or more, and the limit is {}: pick one, with its index", count,
                most_rows);
  }
  for (index.push_back(0); index.back() < sequence.size; ++index.back())
    TRY(collect(TRY(sequence.at(index.back())), index, rows));
  index.pop_back();
  return {};
}

/// Offsets count through the rows as if they lay end to end.
Result<ReadReport> read_rows(const Program& program, const DType& dtype, const Rows& rows,
                             std::span<const Run> runs, DeviceAccess access, Element* out) {
  const int64_t length = rows.shape.back();
  for (Run run : runs) {
    while (run.count > 0) {
      const int64_t column = run.offset % length;
      const int64_t room = run.stride > 0 ? length - 1 - column : column;
      const int64_t count =
          run.stride == 0 ? run.count : std::min(run.count, (room / std::abs(run.stride)) + 1);
      const Descriptor row = TRY(validate(program, {.dtype = &dtype,
                                                    .layout = Layout::row_major({length}),
                                                    .device = {Device::Kind::cpu},
                                                    .data = rows.addresses[run.offset / length]}));
      const Run part{column, count, run.stride};
      const Sample sample = TRY(read_runs(program, row, {&part, 1}, access)).sample;
      if (!sample.unreadable.empty()) return fail("the row at {:#x} cannot be read", row.data);
      out = std::ranges::copy(sample.elements, out).out;
      run = {run.offset + (count * run.stride), run.count - count, run.stride};
    }
  }
  return ReadReport{};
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

  const auto rows = std::make_shared<Rows>();
  std::vector<int64_t> index;
  TRY(collect(object, index, *rows));
  rows->shape.resize(rank);  // the axes inside an empty one have no size of their own
  return validate(object.program(),
                  {.library = "container",
                   .dtype = dtype,
                   .layout = Layout::row_major(rows->shape),
                   .device = {Device::Kind::cpu},
                   .compute = [=](const Program& program, std::span<const Run> runs,
                                  DeviceAccess access, Element* out) {
                     return read_rows(program, *dtype, *rows, runs, access, out);
                   }});
}

}  // namespace tensorpeek
