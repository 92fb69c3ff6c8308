#include "plugin/tensor/sources/unpacked.h"

#include <algorithm>
#include <cstring>

#include "plugin/tensor/sources/storage_tiles.h"
#include "plugin/tensor/sources/wide_formats.h"

namespace tensorpeek {
namespace {

/// Its addresses count the unpacked bytes, so they mean nothing to the user. A read therefore fails
/// at memory that cannot be read, with the program's address, and reports no holes.
class UnpackedStorage : public Storage {
 public:
  using Unpack = std::function<Result<void>(const std::byte* from, int64_t records, std::byte* to)>;

  UnpackedStorage(Descriptor bytes, int64_t packed_size, int64_t unpacked_size, Unpack unpack)
      : Storage(0, std::nullopt),
        bytes_(std::move(bytes)),
        packed_size_(packed_size),
        unpacked_size_(unpacked_size),
        unpack_(std::move(unpack)) {}

  bool is_direct(const ReadContext& context, const Descriptor& /*tensor*/) const override {
    return bytes_.source->is_direct(context, bytes_);
  }

  Result<ReadReport> read_bytes(const ReadContext& context, const Descriptor& /*tensor*/,
                                std::span<const ReadRequest> requests) const override {
    // A direct read should stay in the cache, and any other is dear.
    const int64_t slab_bytes = is_direct(context, bytes_) ? 128 << 10 : 16 << 20;
    const int64_t most_records = std::max<int64_t>(slab_bytes / packed_size_, 1);
    ReadReport report;
    Bytes packed;
    Bytes unpacked;
    for (const ReadRequest& request : requests) {
      const auto start = static_cast<int64_t>(request.address);
      const int64_t end = start + std::ssize(request.into);
      for (int64_t at = start; at < end;) {
        const int64_t first = at / unpacked_size_;
        const int64_t records = std::min(((end - 1) / unpacked_size_) + 1 - first, most_records);
        packed.resize(records * packed_size_);
        unpacked.resize(records * unpacked_size_);
        report.merge(TRY(read_packed(context, first * packed_size_, packed)));
        if (!report.holes.empty()) return context.program.unreadable(report.holes.front().begin);
        TRY(unpack_(packed.data(), records, unpacked.data()));
        const int64_t count = std::min(end, (first + records) * unpacked_size_) - at;
        std::memcpy(&request.into[at - start], &unpacked[at % unpacked_size_], count);
        at += count;
      }
    }
    return report;
  }

 private:
  Result<ReadReport> read_packed(const ReadContext& context, int64_t start, Bytes& into) const {
    const Run run{bytes_.layout.offset + start, std::ssize(into), 1};
    if (const Storage* storage = bytes_.source->storage()) {
      const ReadRequest request{storage->address_of(*bytes_.dtype, run.offset), into};
      return storage->read_bytes(context, bytes_, {&request, 1});
    }
    const Reading reading = TRY(bytes_.source->read(context, bytes_, {&run, 1}, run.count));
    std::ranges::transform(reading.sample.elements, into.begin(), [](const Element& byte) {
      return static_cast<std::byte>(byte.natural);
    });
    return reading.report;
  }

  Descriptor bytes_;
  int64_t packed_size_, unpacked_size_;
  Unpack unpack_;
};

Result<void> gather_numbers(const Packing& packing, const std::byte* from, int64_t records,
                            std::byte* to) {
  const std::vector<int64_t>& offsets = packing.offsets;
  const int64_t size = packing.number_bytes;
  for (size_t first = 0, end = 1; first < offsets.size(); first = end++) {
    while (end < offsets.size() && offsets[end] == offsets[end - 1] + size) ++end;
    copy_pieces(from + offsets[first], packing.record_bytes, to + (first * size),
                std::ssize(offsets) * size, records, (end - first) * size);
  }
  return {};
}

Result<void> round_numbers(const Packing& packing, const std::byte* from, int64_t records,
                           std::byte* to) {
  // One element can show the format of its own member in all the others, and of no other member.
  const std::vector<int64_t>& offsets = packing.offsets;
  std::vector formats(offsets.size(), packing.format);
  for (size_t member = 0; member < offsets.size(); ++member) {
    for (int64_t i = 0; i < records && formats[member] == WideFormat::either; ++i) {
      if (is_surely_float80(from + (i * packing.record_bytes) + offsets[member]))
        formats[member] = WideFormat::float80;
    }
  }
  for (int64_t i = 0; i < records; ++i, from += packing.record_bytes) {
    for (size_t member = 0; member < offsets.size(); ++member) {
      const double number = TRY(nearest_double(from + offsets[member], formats[member]));
      std::memcpy(to, &number, sizeof number);
      to += sizeof number;
    }
  }
  return {};
}

Result<void> spread_bits(const std::byte* from, int64_t count, std::byte* to) {
  for (int64_t i = 0; i < 8 * count; ++i) to[i] = (from[i / 8] >> (i % 8)) & std::byte{1};
  return {};
}

}  // namespace

SourcePtr unpacked_records(Descriptor bytes, Packing packing) {
  const bool is_wide = packing.format != WideFormat::none;
  const int64_t packed_size = packing.record_bytes;
  const int64_t unpacked_size = std::ssize(packing.offsets) * (is_wide ? 8 : packing.number_bytes);
  return std::make_shared<UnpackedStorage>(
      std::move(bytes), packed_size, unpacked_size,
      std::bind_front(is_wide ? round_numbers : gather_numbers, std::move(packing)));
}

SourcePtr unpacked_bits(Descriptor bytes) {
  return std::make_shared<UnpackedStorage>(std::move(bytes), 1, 8, spread_bits);
}

}  // namespace tensorpeek
