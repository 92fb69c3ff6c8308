#include "plugin/tensor/read.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "plugin/target/cuda/cuda_memory.h"
#include "plugin/target/memory/host_memory.h"

namespace tensorpeek {
namespace {

/// Bytes that are cheaper to read and throw away than to skip with another read.
int64_t affordable_gap(const Program& program, const Descriptor& tensor, int64_t count) {
  constexpr int64_t most_waste = int64_t{32} << 20;
  const bool cheap_reads =
      tensor.device.kind != Device::Kind::cuda && HostMemory(program).is_direct();
  return std::min<int64_t>(cheap_reads ? 1024 : 4096, std::max<int64_t>(most_waste / count, 16));
}

AddressRange span_of(const Descriptor& tensor, const Run& run) {
  const int64_t last = run.offset + ((run.count - 1) * run.stride);
  return {tensor.address_of(std::min(run.offset, last)),
          tensor.address_of(std::max(run.offset, last)) + tensor.dtype->block_bytes};
}

/// Sorted and disjoint, covering every element of the runs.
std::vector<AddressRange> plan_spans(const Program& program, const Descriptor& tensor,
                                     std::span<const Run> runs, int64_t count) {
  const auto gap = static_cast<size_t>(affordable_gap(program, tensor, count));
  AddressRange hull{std::numeric_limits<Address>::max(), 0};
  for (const Run& run : runs) {
    const AddressRange span = span_of(tensor, run);
    hull = {std::min(hull.begin, span.begin), std::max(hull.end, span.end)};
  }
  // Spares sorting every element of a large transposed tensor.
  if (hull.size() / 2 <= static_cast<size_t>(count) * tensor.dtype->block_bytes) return {hull};

  std::vector<AddressRange> spans;
  for (const Run& run : runs) {
    const AddressRange span = span_of(tensor, run);
    if (run.count == 1 ||
        span_of(tensor, {run.offset, 2, run.stride}).size() <= gap + tensor.dtype->block_bytes) {
      spans.push_back(span);
      continue;
    }
    for (int64_t i = 0; i < run.count; ++i)
      spans.push_back(span_of(tensor, {run.offset + (i * run.stride), 1, 0}));
  }
  std::ranges::sort(spans, {}, &AddressRange::begin);
  std::vector<AddressRange> merged;
  for (const AddressRange& span : spans) {
    if (merged.empty() || span.begin > merged.back().end + gap) merged.push_back(span);
    merged.back().end = std::max(merged.back().end, span.end);
  }
  return merged;
}

/// Some spans of the storage, copied into one buffer.
class StorageCopy {
 public:
  explicit StorageCopy(const std::vector<AddressRange>& spans) {
    size_t total = 0;
    for (const AddressRange& span : spans) total += span.size();
    buffer_.resize(total);
    std::span<std::byte> rest = buffer_;
    for (const AddressRange& span : spans) {
      requests_.push_back({span.begin, rest.first(span.size())});
      rest = rest.subspan(span.size());
    }
  }

  std::span<const ReadRequest> requests() const { return requests_; }

  const std::byte* at(Address address) const {
    const ReadRequest& request =
        *std::prev(std::ranges::upper_bound(requests_, address, {}, &ReadRequest::address));
    return &request.into[address - request.address];
  }

 private:
  Bytes buffer_;
  std::vector<ReadRequest> requests_;
};

void decode_run(const Descriptor& tensor, const StorageCopy& copy, const Run& run, Element* out) {
  const DType& dtype = *tensor.dtype;
  if (run.stride == 1 && run.offset % dtype.block_size == 0 && run.count % dtype.block_size == 0) {
    dtype.decode(copy.at(tensor.address_of(run.offset)), run.count / dtype.block_size, out);
    return;
  }
  std::vector<Element> block(dtype.block_size);
  std::optional<Address> decoded;
  for (int64_t i = 0; i < run.count; ++i) {
    const int64_t offset = run.offset + (i * run.stride);
    const Address address = tensor.address_of(offset);
    if (std::exchange(decoded, address) != address) dtype.decode(copy.at(address), 1, block.data());
    out[i] = block[dtype.block_size == 1 ? 0 : static_cast<uint64_t>(offset) % dtype.block_size];
  }
}

void negate(Element& element, const DType& dtype) {
  const int spare_bits = 64 - (8 * dtype.block_bytes);
  if (dtype.is_floating()) {
    element = {.real = -element.real,
               .imag = dtype.kind == DType::Kind::complex ? -element.imag : 0};
  } else if (dtype.kind == DType::Kind::signed_integer) {
    element.integer =
        static_cast<int64_t>(-static_cast<uint64_t>(element.integer) << spare_bits) >> spare_bits;
  } else if (dtype.kind == DType::Kind::unsigned_integer) {
    element.natural = -element.natural << spare_bits >> spare_bits;
  }
}

void mark_unreadable(const Descriptor& tensor, std::span<const Run> runs, Reading& reading) {
  const std::vector<Hole>& holes = reading.report.holes;
  Sample& sample = reading.sample;
  for (const Run& run : runs) {
    for (int64_t i = 0; i < run.count; ++i) {
      const AddressRange span = span_of(tensor, {run.offset + (i * run.stride), 1, 0});
      const auto hole = std::ranges::upper_bound(holes, span.begin, {}, &Hole::end);
      const bool lost = hole != holes.end() && hole->begin < span.end;
      if (lost) sample.elements[sample.unreadable.size()] = {};
      sample.unreadable.push_back(lost);
    }
  }
  if (std::ranges::count(sample.unreadable, true) == 0) sample.unreadable.clear();
}

Result<ReadReport> read_held(const Bytes& held, std::span<const ReadRequest> requests) {
  for (const ReadRequest& request : requests) {
    if (request.address > held.size() || request.into.size() > held.size() - request.address) {
      return fail("its elements reach beyond the {} bytes that the debugger has of it",
                  held.size());
    }
    std::memcpy(request.into.data(), held.data() + request.address, request.into.size());
  }
  return ReadReport{};
}

}  // namespace

Result<ReadReport> read_storage(const Program& program, const Descriptor& tensor,
                                std::span<const ReadRequest> requests, DeviceAccess access) {
  if (tensor.read_file) return tensor.read_file(requests);
  if (tensor.held) return read_held(*tensor.held, requests);
  if (tensor.device.kind == Device::Kind::cuda)
    return read_cuda_memory(program, tensor, requests, access);
  return ReadReport{HostMemory(program).read(requests)};
}

Result<Reading> read_runs(const Program& program, const Descriptor& tensor,
                          std::span<const Run> runs, DeviceAccess access) {
  if (!tensor.no_values_reason.empty()) return fail("{}", tensor.no_values_reason);
  int64_t count = 0;
  for (const Run& run : runs) count += run.count;
  Reading reading{{tensor.dtype, {}, std::vector<Element>(count)}};
  if (count == 0 || tensor.zeroed) return reading;

  if (tensor.compute) {
    reading.report = TRY(tensor.compute(program, runs, access, reading.sample.elements.data()));
    return reading;
  }

  const StorageCopy copy(plan_spans(program, tensor, runs, count));
  reading.report = TRY(read_storage(program, tensor, copy.requests(), access));
  Element* out = reading.sample.elements.data();
  for (const Run& run : runs) decode_run(tensor, copy, run, std::exchange(out, out + run.count));
  if (tensor.negated || tensor.conjugated) {
    for (Element& element : reading.sample.elements) {
      if (tensor.negated) negate(element, *tensor.dtype);
      if (tensor.conjugated) element.imag = -element.imag;
    }
  }

  if (reading.report.holes.empty()) return reading;
  mark_unreadable(tensor, runs, reading);
  if (std::ranges::count(reading.sample.unreadable, true) < count) return reading;
  return failure(unreadable_memory(program, reading.report.holes.front().begin));
}

Error unreadable_memory(const Program& program, Address address) {
  std::string_view reason = "cannot be read";
  if (program.info().kind == ProcessInfo::Kind::core) reason = "is not in the core file";
  if (program.info().kind == ProcessInfo::Kind::recording) reason = "was not recorded";
  return {fmt::format("the memory at {:#x} {}", address, reason)};
}

Result<Reading> read_selection(const Program& program, const Descriptor& tensor,
                               const Selection& selection, DeviceAccess access) {
  if (!tensor.no_values_reason.empty()) return fail("{}", tensor.no_values_reason);
  Reading reading =
      TRY(read_runs(program, tensor, selected_runs(tensor.layout, selection), access));
  reading.sample.selection = selection;
  return reading;
}

}  // namespace tensorpeek
