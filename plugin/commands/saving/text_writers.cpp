#include "formatter/files/csv.h"
#include "plugin/commands/saving/writers.h"
#include "plugin/views/picture.h"

namespace tensorpeek {

Remark write_csv(SaveJob& job) {
  const Shape& shape = job.tensor.layout.shape;
  const int64_t columns = shape.size() < 2 ? 1 : shape.back();
  std::string text;
  TRY(job.each_chunk(Walk::Order::logical, [&](const Chunk& chunk) {
    text.clear();
    append_csv(text, chunk.numbers(), chunk.indices[0], columns);
    return job.file.write(text);
  }));
  if (shape.size() <= 2 || columns == 0) return Record();
  return Record()
      .words(", as ")
      .add("rows", element_count(shape) / columns)
      .words(" rows of ")
      .add("columns", columns);
}

/// Matrix Market's coordinate form has a line for each nonzero, with indices from 1.
Remark write_mtx(SaveJob& job) {
  const Shape shape = job.tensor.layout.shape;
  const DType& type = *job.tensor.dtype;
  if (shape.size() != 2)
    return fail("a .mtx file holds a matrix, found {}", job.tensor.header().type());
  const std::string_view field = type.kind == DType::Kind::complex ? "complex"
                                 : type.is_floating()              ? "real"
                                                                   : "integer";
  // The count is written again at the end, in the same width.
  int64_t count = 0;
  const auto header = [&] {
    return fmt::format("%%MatrixMarket matrix coordinate {} general\n{} {} {:19}\n", field,
                       shape[0], shape[1], count);
  };
  TRY(job.file.write(header()));
  TRY(check_has_values(job.tensor));
  const bool is_sparse = element_count(shape) > 0 &&
                         is_pattern(job.tensor, {Picture::Kind::heat_map, job.tensor.layout});
  std::string text;
  TRY(job.each_chunk(is_sparse ? Walk::Order::storage : Walk::Order::runs, [&](const Chunk& chunk) {
    text.clear();
    const Numbers numbers = chunk.numbers();
    for (int i = 0; i < chunk.count; ++i) {
      const Scalar value = scalar_at(numbers, i);
      if (value.real == 0 && value.imag == 0) continue;
      const int64_t at = chunk.indices[i];
      fmt::format_to(std::back_inserter(text), "{} {} ", (at / shape[1]) + 1, (at % shape[1]) + 1);
      if (type.is_floating()) {
        text += fmt::to_string(static_cast<double>(value.real));
      } else {
        text += value.real < 0 ? fmt::to_string(static_cast<int64_t>(value.real))
                               : fmt::to_string(static_cast<uint64_t>(value.real));
      }
      text += field == "complex" ? fmt::format(" {}\n", static_cast<double>(value.imag)) : "\n";
      ++count;
    }
    return job.file.write(text);
  }));
  TRY(job.file.seek(0));
  TRY(job.file.write(header()));
  return Record().words(", with ").add("nonzeros", count).words(" nonzeros");
}

}  // namespace tensorpeek
