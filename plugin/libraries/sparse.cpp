#include "plugin/libraries/sparse.h"

#include <algorithm>

#include "formatter/rounding.h"
#include "plugin/libraries/computed.h"

namespace tensorpeek {
namespace {

constexpr int64_t entries_at_once = 4096;
/// Each look at an unsorted list reads all of it.
constexpr int64_t most_unsorted_entries = 5'000'000;

/// An element to find. It is number `within` of the values of any entry that has this key.
struct Wanted {
  int64_t key, within;
  Element* out;
};

/// Adds the values of the entries that are offered to the elements that want them.
class Collector {
 public:
  Collector(PartReader& read, const Descriptor& values, int64_t values_per_entry)
      : read_(read), values_(values), values_per_entry_(values_per_entry) {}

  /// `wanted` is sorted by key.
  Result<void> offer(int64_t entry, int64_t key, std::span<const Wanted> wanted) {
    for (const Wanted& match : std::ranges::equal_range(wanted, key, {}, &Wanted::key)) {
      positions_.push_back({(entry * values_per_entry_) + match.within});
      targets_.push_back(match.out);
    }
    return std::ssize(targets_) < entries_at_once ? Result<void>() : flush();
  }

  Result<void> flush() {
    const auto values = TRY(read_(values_, std::exchange(positions_, {})));
    for (size_t i = 0; i < values.size(); ++i) {
      Element& target = *targets_[i];
      const bool first = target.natural == 0 && target.imag == 0;
      target = first ? values[i] : sum(*values_.dtype, target, values[i]);
    }
    targets_.clear();
    return {};
  }

 private:
  PartReader& read_;
  const Descriptor& values_;
  int64_t values_per_entry_;
  std::vector<Positions> positions_;
  std::vector<Element*> targets_;
};

Result<void> expect_size(std::string_view name, const Descriptor& part, const Shape& shape) {
  if (element_count(part.layout.shape) == element_count(shape)) return {};
  return fail("corrupt sparse tensor: expected {} of shape {}, found {}", name, bracketed(shape),
              bracketed(part.layout.shape));
}

Result<void> expect_index(const Descriptor& part) {
  if (part.dtype->kind == DType::Kind::signed_integer && part.layout.rank() > 0) return {};
  return fail("corrupt sparse tensor: expected a list of indices, found {}", part.header().type());
}

Result<int64_t> checked_index(const Element& index, int64_t size) {
  if (index.integer >= 0 && index.integer < size) return index.integer;
  return fail("corrupt sparse tensor: expected indices from 0 to {}, found {}", size - 1,
              index.integer);
}

/// An entry's key is `line * line_length + place`, where the lines of all batches are numbered on.
class CompressedSource {
 public:
  static Result<ElementSource> make(const Program& program, const Shape& shape,
                                    CompressedSparse parts) {
    TRY(validate_parts(program, {&parts.outer, &parts.inner, &parts.values}));
    TRY(expect_index(parts.outer));
    TRY(expect_index(parts.inner));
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
    return source;
  }

  Result<void> operator()(PartReader& read, std::span<const int64_t> positions,
                          Element* out) const {
    std::vector<Wanted> wanted;
    for (const int64_t position : positions) wanted.push_back(locate(position, out++));
    std::ranges::sort(wanted, {}, &Wanted::key);
    std::vector<int64_t> lines;
    for (const Wanted& element : wanted) {
      const int64_t line = element.key / line_length_;
      if (lines.empty() || lines.back() != line) lines.push_back(line);
    }

    // Short lines share a read, and a long one takes several.
    Collector collector(read, parts_.values, values_per_entry());
    std::vector<Positions> pieces;
    std::vector<int64_t> line_of_entry;
    const auto scan = [&]() -> Result<void> {
      const auto places = TRY(read(parts_.inner, pieces));
      size_t i = 0;
      for (const auto [first, count] : std::exchange(pieces, {})) {
        for (int64_t entry = first; entry < first + count; ++entry, ++i) {
          const int64_t place = TRY(checked_index(places[i], line_length_));
          TRY(collector.offer(entry, (line_of_entry[i] * line_length_) + place, wanted));
        }
      }
      line_of_entry.clear();
      return {};
    };
    const auto entries = TRY(entries_of(read, lines));
    for (size_t i = 0; i < lines.size(); ++i) {
      for (int64_t done = 0; done < entries[i].count; done += entries_at_once) {
        pieces.push_back(
            {entries[i].first + done, std::min(entries[i].count - done, entries_at_once)});
        line_of_entry.insert(line_of_entry.end(), pieces.back().count, lines[i]);
        if (std::ssize(line_of_entry) >= entries_at_once) TRY(scan());
      }
    }
    TRY(scan());
    return collector.flush();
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

  int64_t values_per_entry() const { return parts_.block_rows * parts_.block_columns * dense_; }

  Wanted locate(int64_t position, Element* out) const {
    const int64_t column = position / dense_ % columns_;
    const int64_t row = position / dense_ / columns_ % rows_;
    const int64_t batch = position / dense_ / columns_ / rows_;
    int64_t line = row / parts_.block_rows;
    int64_t place = column / parts_.block_columns;
    if (parts_.by_columns) std::swap(line, place);
    const int64_t in_block =
        (row % parts_.block_rows * parts_.block_columns) + (column % parts_.block_columns);
    return {(((batch * lines_) + line) * line_length_) + place,
            (in_block * dense_) + (position % dense_), out};
  }

  Result<std::vector<Positions>> entries_of(PartReader& read,
                                            std::span<const int64_t> lines) const {
    std::vector<Positions> in_outer;
    std::vector<Positions> in_counts;
    for (const int64_t line : lines) {
      in_outer.push_back({line + (line / lines_), 2});
      in_counts.push_back({line});
    }
    const auto bounds = TRY(read(parts_.outer, in_outer));
    std::vector<Element> counts;
    if (parts_.counts) counts = TRY(read(*parts_.counts, in_counts));

    std::vector<Positions> entries;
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

/// An entry's key is its position among the sparse axes.
class CoordinateSource {
 public:
  static Result<ElementSource> make(const Program& program, const Shape& shape,
                                    CoordinateSparse parts) {
    TRY(validate_parts(program, {&parts.indices, &parts.values}));
    TRY(expect_index(parts.indices));
    const Shape indices = parts.indices.layout.shape;
    if (indices.size() != 2 || indices[0] > std::ssize(shape)) {
      return fail("corrupt sparse tensor: its indices of shape {} do not fit its own",
                  bracketed(indices));
    }
    const int64_t dense = element_count({shape.begin() + indices[0], shape.end()});
    TRY(expect_size("values", parts.values, {indices[1], dense}));
    if (!parts.sorted && indices[1] > most_unsorted_entries) {
      return fail("its {} entries are not sorted, and the limit is then {}: coalesce it first",
                  indices[1], most_unsorted_entries);
    }
    return CoordinateSource(std::move(parts), {shape.begin(), shape.begin() + indices[0]}, dense);
  }

  Result<void> operator()(PartReader& read, std::span<const int64_t> positions,
                          Element* out) const {
    std::vector<Wanted> wanted;
    for (const int64_t position : positions)
      wanted.push_back({position / dense_, position % dense_, out++});
    std::ranges::sort(wanted, {}, &Wanted::key);
    Collector collector(read, parts_.values, dense_);
    TRY(search(read, {0, entry_count()}, wanted, collector));
    return collector.flush();
  }

 private:
  CoordinateSource(CoordinateSparse parts, Shape sparse_shape, int64_t dense)
      : parts_(std::move(parts)), sparse_shape_(std::move(sparse_shape)), dense_(dense) {}

  int64_t entry_count() const { return parts_.indices.layout.shape[1]; }

  Result<std::vector<int64_t>> keys_of(PartReader& read, Positions entries) const {
    std::vector<Positions> rows(sparse_shape_.size(), entries);
    for (int64_t axis = 0; axis < std::ssize(rows); ++axis)
      rows[axis].first += axis * entry_count();
    const auto indices = TRY(read(parts_.indices, rows));
    std::vector<int64_t> keys(entries.count);
    const Element* index = indices.data();
    for (const int64_t size : sparse_shape_) {
      for (int64_t& key : keys) key = (key * size) + TRY(checked_index(*index++, size));
    }
    return keys;
  }

  /// Halves the entries until they are few. If they are sorted, most halves hold nothing wanted.
  Result<void> search(PartReader& read, Positions entries, std::span<const Wanted> wanted,
                      Collector& collector) const {
    if (wanted.empty()) return {};
    if (entries.count <= entries_at_once) {
      for (const int64_t key : TRY(keys_of(read, entries)))
        TRY(collector.offer(entries.first++, key, wanted));
      return {};
    }
    const int64_t half = entries.count / 2;
    auto low = wanted;
    auto high = wanted;
    if (parts_.sorted) {
      const int64_t key = TRY(keys_of(read, {entries.first + half})).front();
      low = {wanted.begin(), std::ranges::lower_bound(wanted, key, {}, &Wanted::key)};
      high = wanted.subspan(low.size());
    }
    TRY(search(read, {entries.first, half}, low, collector));
    return search(read, {entries.first + half, entries.count - half}, high, collector);
  }

  CoordinateSparse parts_;
  Shape sparse_shape_;
  int64_t dense_;
};

template <class Source, class Parts>
void set_elements(const Program& program, Descriptor& tensor, Parts parts) {
  const Descriptor values = validate(program, parts.values).value_or(parts.values);
  tensor.dtype = values.dtype;
  tensor.device = values.device;
  tensor.layout = Layout::row_major(tensor.layout.shape);
  // The sources do arithmetic on the shape. If it is impossible, the caller's own check says so.
  if (!validate(program, tensor) || element_count(tensor.layout.shape) == 0) return;
  auto source = Source::make(program, tensor.layout.shape, std::move(parts));
  if (source) {
    compute_from(tensor, *std::move(source));
  } else {
    tensor.absence = source.error().message;
  }
}

}  // namespace

void set_sparse_elements(const Program& program, Descriptor& tensor, CompressedSparse parts) {
  set_elements<CompressedSource>(program, tensor, std::move(parts));
}

void set_sparse_elements(const Program& program, Descriptor& tensor, CoordinateSparse parts) {
  set_elements<CoordinateSource>(program, tensor, std::move(parts));
}

}  // namespace tensorpeek
