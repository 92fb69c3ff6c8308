#include "plugin/target/memory/line_cache.h"

#include <algorithm>

namespace tensorpeek {
namespace {

constexpr Address line_size = 512;
constexpr size_t most_fetches = 16;

}  // namespace

LineCache::LineCache(const Program& program)
    : program_(program), outer_(std::exchange(program.line_cache(), this)) {}

LineCache::~LineCache() { program_.line_cache() = outer_; }

bool LineCache::read(Address address, std::span<std::byte> into) {
  if (into.empty() || into.size() > line_size) return false;
  auto found = std::ranges::find_if(fetched_, [&](const Lines& lines) {
    const Address skip = address - lines.begin;
    return skip < lines.bytes.size() && into.size() <= lines.bytes.size() - skip;
  });
  if (found == fetched_.end()) {
    // The line starts near the address, as later reads are mostly of the members that follow.
    const Address lead = address % 64;
    const Address to_page_end = page_size - ((address - lead) % page_size);
    Lines lines{address - lead,
                Bytes(std::max(std::min(line_size, to_page_end), lead + into.size()))};
    const ReadRequest request{lines.begin, lines.bytes};
    if (!HostMemory(program_).read({&request, 1}).empty()) return false;
    if (fetched_.size() == most_fetches) fetched_.clear();
    found = fetched_.insert(fetched_.end(), std::move(lines));
  }
  std::copy_n(&found->bytes[address - found->begin], into.size(), into.begin());
  return true;
}

}  // namespace tensorpeek
