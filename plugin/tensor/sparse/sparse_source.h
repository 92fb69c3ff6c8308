// Declares the base class of the sparse formats. Each format is a list of entries. An entry has a
// key, which locates it in the dense tensor, and one value or a block of values.
#pragma once

#include "plugin/tensor/sources/computed.h"

namespace tensorpeek {

inline constexpr int64_t entries_per_batch = 4096;

using EntryVisit = std::function<Result<void>(int64_t entry, int64_t key)>;

/// Identifies an element to look up: it is the value at `value_index` in any entry with this key.
struct WantedElement {
  int64_t key, value_index;
  size_t output;  // the element's index in the Reading
};

class SparseSource : public ComputedSource {
 public:
  bool is_sparse() const final;
  Result<StoredElements> stored_elements(const ReadContext& context) const final;

 protected:
  virtual const Descriptor& values() const = 0;
  virtual int64_t values_per_entry() const = 0;
  /// Returns the key and value index that an element of the dense tensor would have.
  virtual WantedElement locate(int64_t flat_index) const = 0;
  /// This is the inverse of `locate`.
  virtual int64_t flat_index_of(int64_t key, int64_t value_index) const = 0;

  virtual Result<void> each_entry(PartReader& read, const EntryVisit& visit) const = 0;
  /// Visits at least the entries that have one of the wanted keys. `wanted` is sorted by key.
  virtual Result<void> each_candidate(PartReader& read, std::span<const WantedElement> wanted,
                                      const EntryVisit& visit) const = 0;

 private:
  Result<void> compute(PartReader& read, std::span<const int64_t> indices,
                       Reading& out) const final;
};

/// Gives the tensor the dtype and device of `values`, and the source that `make` returns. `make` is
/// called only if the tensor's shape is valid and not empty.
void set_sparse_source(const Program& program, Descriptor& tensor, const Descriptor& values,
                       const std::function<Result<SourcePtr>()>& make);

Result<void> expect_size(std::string_view name, const Descriptor& part, const Shape& shape);
Result<void> expect_index(const Descriptor& part);
Result<int64_t> checked_index(const Element& index, int64_t size);

}  // namespace tensorpeek
