// Reads the coordinate (COO) sparse format.
#include <algorithm>

#include "plugin/tensor/sparse/sparse.h"
#include "plugin/tensor/sparse/sparse_source.h"

namespace tensorpeek {
namespace {

/// The number of unsorted entries is limited because every lookup has to read all of them.
constexpr int64_t max_unsorted_entries = 5'000'000;

/// An entry's key is its flat index among the sparse axes.
class CoordinateSource : public SparseSource {
 public:
  static Result<SourcePtr> make(const Program& program, const Shape& shape,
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
    if (!parts.sorted && indices[1] > max_unsorted_entries) {
      return fail("its {} entries are not sorted, and the limit is then {}: coalesce it first",
                  indices[1], max_unsorted_entries);
    }
    return std::make_shared<CoordinateSource>(
        CoordinateSource(std::move(parts), {shape.begin(), shape.begin() + indices[0]}, dense));
  }

  std::vector<const Descriptor*> parts() const override {
    return {&parts_.indices, &parts_.values};
  }
  const Descriptor& values() const override { return parts_.values; }
  WantedElement locate(int64_t flat_index) const override {
    return {flat_index / dense_, flat_index % dense_};
  }

  Result<void> each_candidate(PartReader& read, std::span<const WantedElement> wanted,
                              const EntryVisit& visit) const override {
    return search(read, {0, entry_count()}, wanted, visit);
  }

  Result<void> each_entry(PartReader& read, const EntryVisit& visit) const override {
    for (int64_t entry = 0; entry < entry_count();) {
      for (const int64_t key :
           TRY(keys_of(read, {entry, std::min(entries_per_batch, entry_count() - entry)})))
        TRY(visit(entry++, key));
    }
    return {};
  }

  int64_t values_per_entry() const override { return dense_; }
  int64_t flat_index_of(int64_t key, int64_t value_index) const override {
    return (key * dense_) + value_index;
  }

 private:
  CoordinateSource(CoordinateSparse parts, Shape sparse_shape, int64_t dense)
      : parts_(std::move(parts)), sparse_shape_(std::move(sparse_shape)), dense_(dense) {}

  int64_t entry_count() const { return parts_.indices.layout.shape[1]; }

  Result<std::vector<int64_t>> keys_of(PartReader& read, IndexRange entries) const {
    std::vector<IndexRange> rows(sparse_shape_.size(), entries);
    for (int64_t axis = 0; axis < std::ssize(rows); ++axis)
      rows[axis].first += axis * entry_count();
    const auto indices = TRY(read.indices(parts_.indices, rows));
    std::vector<int64_t> keys(entries.count);
    const Element* index = indices.data();
    for (const int64_t size : sparse_shape_) {
      for (int64_t& key : keys) key = (key * size) + TRY(checked_index(*index++, size));
    }
    return keys;
  }

  /// Bisects the entries until a range fits in one read. If they are sorted, the halves that hold
  /// no wanted key are skipped.
  Result<void> search(PartReader& read, IndexRange entries, std::span<const WantedElement> wanted,
                      const EntryVisit& visit) const {
    if (wanted.empty()) return {};
    if (entries.count <= entries_per_batch) {
      for (const int64_t key : TRY(keys_of(read, entries))) TRY(visit(entries.first++, key));
      return {};
    }
    const int64_t half = entries.count / 2;
    auto low = wanted;
    auto high = wanted;
    if (parts_.sorted) {
      const int64_t key = TRY(keys_of(read, {entries.first + half})).front();
      low = {wanted.begin(), std::ranges::lower_bound(wanted, key, {}, &WantedElement::key)};
      high = wanted.subspan(low.size());
    }
    TRY(search(read, {entries.first, half}, low, visit));
    return search(read, {entries.first + half, entries.count - half}, high, visit);
  }

  CoordinateSparse parts_;
  Shape sparse_shape_;
  int64_t dense_;
};

}  // namespace

void set_sparse_elements(const Program& program, Descriptor& tensor,
                         const CoordinateSparse& parts) {
  set_sparse_source(program, tensor, parts.values,
                    [&] { return CoordinateSource::make(program, tensor.layout.shape, parts); });
}

}  // namespace tensorpeek
