#include "plugin/tensor/sources/rows.h"

#include <algorithm>

#include "formatter/array/print_options.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

class SeparateRows : public ElementSource {
 public:
  SeparateRows(std::vector<Address> rows, int64_t row_bytes)
      : rows_(std::move(rows)), row_bytes_(row_bytes) {}

  Result<void> check(const Program& /*program*/, const Descriptor& /*tensor*/) const override {
    if (element_count({std::ssize(rows_), row_bytes_}) != unlimited &&
        std::ranges::none_of(rows_, [&](Address row) { return row + row_bytes_ < row; }))
      return {};
    return fail("its elements wrap around the address space");
  }

  bool is_direct(const ReadContext& context, const Descriptor& /*tensor*/) const override {
    return context.host.is_direct();
  }

  Result<Reading> read(const ReadContext& context, const Descriptor& tensor,
                       std::span<const Run> runs, int64_t count) const override {
    Reading all(*tensor.dtype, count);
    const int64_t length = row_bytes_ / tensor.dtype->block_bytes;
    size_t done = 0;
    for (Run rest : runs) {
      while (rest.count > 0) {
        const Run part = within_first_row(rest, length);
        all.put(done, TRY(in_program(rows_[rest.offset / length])
                              ->read(context, tensor, {&part, 1}, part.count)));
        done += part.count;
        rest = {rest.offset + (part.count * rest.stride), rest.count - part.count, rest.stride};
      }
    }
    return all;
  }

 private:
  /// The start of the run, up to where it leaves its row. The offset of the result is a column.
  static Run within_first_row(const Run& run, int64_t length) {
    const int64_t column = run.offset % length;
    if (run.stride == 0) return {column, run.count, 0};
    const int64_t room = run.stride > 0 ? length - 1 - column : column;
    return {column, std::min(run.count, (room / std::abs(run.stride)) + 1), run.stride};
  }

  std::vector<Address> rows_;
  int64_t row_bytes_;
};

}  // namespace

SourcePtr separate_rows(std::vector<Address> rows, int64_t length, int64_t element_bytes) {
  return std::make_shared<SeparateRows>(std::move(rows), element_count({length, element_bytes}));
}

}  // namespace tensorpeek
