// Reads the compressed sparse formats: CSR, CSC and their block forms, BSR and BSC.
#include <algorithm>
#include <numeric>

#include "plugin/tensor/sparse/sparse.h"
#include "plugin/tensor/sparse/sparse_source.h"

namespace tensorpeek {
namespace {

/// A line is a row of a CSR matrix, or a column of a CSC one, and the lines of all batches are
/// numbered in one sequence. An entry's key is `line * line_length + minor_index`.
class CompressedSource : public SparseSource {
 public:
  static Result<SourcePtr> make(const Program& program, const Shape& shape,
                                CompressedSparse parts) {
    TRY(validate_parts(program, {&parts.outer, &parts.inner, &parts.values}));
    TRY(expect_index(parts.outer));
    TRY(expect_index(parts.inner));
    if (parts.inner.layout.shape.back() > 1 && parts.inner.layout.strides.back() == 0)
      return fail("corrupt sparse tensor: its inner indices are one number, repeated");
    const auto batch_rank = static_cast<int64_t>(parts.outer.layout.rank() - 1);
    if (std::ssize(shape) < batch_rank + 2 || parts.block_rows < 1 || parts.block_columns < 1 ||
        shape[batch_rank] % parts.block_rows != 0 ||
        shape[batch_rank + 1] % parts.block_columns != 0) {
      return fail("corrupt sparse tensor: its values of shape {} do not fit its own",
                  bracketed(parts.values.layout.shape));
    }

    const int64_t batches = element_count({shape.begin(), shape.begin() + batch_rank});
    CompressedSource source(std::move(parts), {shape.begin() + batch_rank, shape.end()});
    CompressedSparse& own = source.parts_;
    TRY(expect_size("outer indices", own.outer, {batches, source.lines_ + 1}));
    TRY(expect_size("inner indices", own.inner, {batches, source.entries_}));
    TRY(expect_size("values", own.values, {batches, source.entries_, source.values_per_entry()}));
    if (own.counts) {
      TRY(validate_parts(program, {&*own.counts}));
      TRY(expect_index(*own.counts));
      TRY(expect_size("counts", *own.counts, {batches, source.lines_}));
    }
    return std::make_shared<CompressedSource>(std::move(source));
  }

  std::vector<const Descriptor*> parts() const override {
    return {&parts_.outer, &parts_.inner, &parts_.values,
            &(parts_.counts ? *parts_.counts : parts_.outer)};
  }
  const Descriptor& values() const override { return parts_.values; }

  Result<void> each_candidate(PartReader& read, std::span<const WantedElement> wanted,
                              const EntryVisit& visit) const override {
    std::vector<int64_t> lines;
    for (const WantedElement& element : wanted) {
      const int64_t line = element.key / line_length_;
      if (lines.empty() || lines.back() != line) lines.push_back(line);
    }

    return each_entry_in(read, lines, visit);
  }

  Result<void> each_entry(PartReader& read, const EntryVisit& visit) const override {
    const int64_t all = element_count(parts_.outer.layout.shape) / (lines_ + 1) * lines_;
    for (int64_t first = 0; first < all; first += entries_per_batch) {
      std::vector<int64_t> lines(std::min(entries_per_batch, all - first));
      std::iota(lines.begin(), lines.end(), first);
      TRY(each_entry_in(read, lines, visit));
    }
    return {};
  }

  int64_t values_per_entry() const override {
    return parts_.block_rows * parts_.block_columns * dense_;
  }

  int64_t flat_index_of(int64_t key, int64_t value_index) const override {
    int64_t block_row = key / line_length_ % lines_;
    int64_t block_column = key % line_length_;
    if (parts_.by_columns) std::swap(block_row, block_column);
    const int64_t row =
        (block_row * parts_.block_rows) + (value_index / dense_ / parts_.block_columns);
    const int64_t column =
        (block_column * parts_.block_columns) + (value_index / dense_ % parts_.block_columns);
    const int64_t batch = key / line_length_ / lines_;
    return (((((batch * rows_) + row) * columns_) + column) * dense_) + (value_index % dense_);
  }

 private:
  CompressedSource(CompressedSparse parts, const Shape& matrix)
      : parts_(std::move(parts)),
        rows_(matrix[0]),
        columns_(matrix[1]),
        dense_(element_count({matrix.begin() + 2, matrix.end()})),
        entries_(parts_.inner.layout.shape.back()),
        lines_(rows_ / parts_.block_rows),
        line_length_(columns_ / parts_.block_columns) {
    if (parts_.by_columns) std::swap(lines_, line_length_);
  }

  /// Visits the entries of the given lines in batches. Short lines share one read, and a long line
  /// takes several.
  Result<void> each_entry_in(PartReader& read, std::span<const int64_t> lines,
                             const EntryVisit& visit) const {
    std::vector<IndexRange> ranges;
    std::vector<int64_t> line_of_entry;
    const auto scan = [&]() -> Result<void> {
      const auto minor_indices = TRY(read.indices(parts_.inner, ranges));
      size_t i = 0;
      for (const auto [first, count] : std::exchange(ranges, {})) {
        for (int64_t entry = first; entry < first + count; ++entry, ++i) {
          const int64_t minor_index = TRY(checked_index(minor_indices[i], line_length_));
          TRY(visit(entry, (line_of_entry[i] * line_length_) + minor_index));
        }
      }
      line_of_entry.clear();
      return {};
    };
    const auto entries = TRY(entries_of(read, lines));
    for (size_t i = 0; i < lines.size(); ++i) {
      for (int64_t done = 0; done < entries[i].count; done += entries_per_batch) {
        ranges.push_back(
            {entries[i].first + done, std::min(entries[i].count - done, entries_per_batch)});
        line_of_entry.insert(line_of_entry.end(), ranges.back().count, lines[i]);
        if (std::ssize(line_of_entry) >= entries_per_batch) TRY(scan());
      }
    }
    return scan();
  }

  WantedElement locate(int64_t flat_index) const override {
    const int64_t column = flat_index / dense_ % columns_;
    const int64_t row = flat_index / dense_ / columns_ % rows_;
    const int64_t batch = flat_index / dense_ / columns_ / rows_;
    int64_t line = row / parts_.block_rows;
    int64_t minor_index = column / parts_.block_columns;
    if (parts_.by_columns) std::swap(line, minor_index);
    const int64_t in_block =
        (row % parts_.block_rows * parts_.block_columns) + (column % parts_.block_columns);
    return {(((batch * lines_) + line) * line_length_) + minor_index,
            (in_block * dense_) + (flat_index % dense_)};
  }

  Result<std::vector<IndexRange>> entries_of(PartReader& read,
                                             std::span<const int64_t> lines) const {
    std::vector<IndexRange> in_outer;
    std::vector<IndexRange> in_counts;
    for (const int64_t line : lines) {
      in_outer.push_back({line + (line / lines_), 2});
      in_counts.push_back({line});
    }
    const auto bounds = TRY(read.indices(parts_.outer, in_outer));
    std::vector<Element> counts;
    if (parts_.counts) counts = TRY(read.indices(*parts_.counts, in_counts));

    std::vector<IndexRange> entries;
    for (size_t i = 0; i < lines.size(); ++i) {
      const int64_t first = TRY(checked_index(bounds[2 * i], entries_ + 1));
      const int64_t count = parts_.counts
                                ? counts[i].integer
                                : TRY(checked_index(bounds[(2 * i) + 1], entries_ + 1)) - first;
      if (count < 0 || count > entries_ - first) {
        return fail("corrupt sparse tensor: {} {} has {} entries from number {}, of {} in all",
                    parts_.by_columns ? "column" : "row", lines[i] % lines_, count, first,
                    entries_);
      }
      entries.push_back({(lines[i] / lines_ * entries_) + first, count});
    }
    return entries;
  }

  CompressedSparse parts_;
  int64_t rows_, columns_, dense_, entries_, lines_, line_length_;
};

}  // namespace

void set_sparse_elements(const Program& program, Descriptor& tensor,
                         const CompressedSparse& parts) {
  set_sparse_source(program, tensor, parts.values,
                    [&] { return CompressedSource::make(program, tensor.layout.shape, parts); });
}

}  // namespace tensorpeek
