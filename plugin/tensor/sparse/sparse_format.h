// What the sparse formats share. Each is a list of entries, and an entry is a key and some values.
#pragma once

#include "plugin/tensor/sources/computed.h"

namespace tensorpeek {

inline constexpr int64_t entries_at_once = 4096;

using EntryVisit = std::function<Result<void>(int64_t entry, int64_t key)>;

class SparseSource {
 public:
  virtual ~SparseSource() = default;

  /// As an ElementSource does.
  virtual Result<void> find(PartReader& read, std::span<const int64_t> positions,
                            Element* out) const = 0;
  virtual Result<void> each_entry(PartReader& read, const EntryVisit& visit) const = 0;
  virtual int64_t values_per_entry() const = 0;
  /// In the dense tensor, of value number `within` of an entry that has this key.
  virtual int64_t position_of(int64_t key, int64_t within) const = 0;
};
using SparseSourcePtr = std::shared_ptr<const SparseSource>;

/// `make` is called only if the tensor's shape is possible, and not empty.
void set_sparse_source(const Program& program, Descriptor& tensor, const Descriptor& values,
                       const std::function<Result<SparseSourcePtr>()>& make);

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
  Result<void> offer(int64_t entry, int64_t key, std::span<const Wanted> wanted);
  Result<void> flush();

 private:
  PartReader& read_;
  const Descriptor& values_;
  int64_t values_per_entry_;
  std::vector<Positions> positions_;
  std::vector<Element*> targets_;
};

Result<void> expect_size(std::string_view name, const Descriptor& part, const Shape& shape);
Result<void> expect_index(const Descriptor& part);
Result<int64_t> checked_index(const Element& index, int64_t size);

}  // namespace tensorpeek
