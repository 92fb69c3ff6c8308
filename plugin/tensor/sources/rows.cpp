#include "plugin/tensor/sources/rows.h"

#include <algorithm>

#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

class SeparateRows : public ElementSource {
 public:
  SeparateRows(std::vector<Address> rows, int64_t length)
      : rows_(std::move(rows)), length_(length) {}

  Result<void> check(const Program& /*program*/, const Descriptor& tensor) const override {
    const Address bytes = element_count({length_, tensor.dtype->block_bytes});
    if (std::ranges::none_of(rows_, [&](Address row) { return row + bytes < row; })) return {};
    return fail("its elements wrap around the address space");
  }

  bool is_direct(const ReadContext& context, const Descriptor& /*tensor*/) const override {
    return context.host.is_direct();
  }

  Result<Reading> read(const ReadContext& context, const Descriptor& tensor,
                       std::span<const Run> runs, int64_t count) const override {
    Reading all(*tensor.dtype, count);
    size_t done = 0;
    for (Run rest : runs) {
      while (rest.count > 0) {
        const Run part = within_first_row(rest);
        all.put(done, TRY(in_program(rows_[rest.offset / length_])
                              ->read(context, tensor, {&part, 1}, part.count)));
        done += part.count;
        rest = {rest.offset + (part.count * rest.stride), rest.count - part.count, rest.stride};
      }
    }
    return all;
  }

 private:
  /// The start of the run, up to where it leaves its row. The offset of the result is a column.
  Run within_first_row(const Run& run) const {
    const int64_t column = run.offset % length_;
    if (run.stride == 0) return {column, run.count, 0};
    const int64_t room = run.stride > 0 ? length_ - 1 - column : column;
    return {column, std::min(run.count, (room / std::abs(run.stride)) + 1), run.stride};
  }

  std::vector<Address> rows_;
  int64_t length_;
};

}  // namespace

SourcePtr separate_rows(std::vector<Address> rows, int64_t length) {
  return std::make_shared<SeparateRows>(std::move(rows), length);
}

}  // namespace tensorpeek
