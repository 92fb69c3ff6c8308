#include "plugin/target/memory/scan.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>

#include "formatter/array/kernels/words.h"
#include "plugin/target/heap/glibc_heap.h"
#include "plugin/target/memory/host_memory.h"
#include "plugin/target/memory/pipeline.h"
#include "plugin/target/progress.h"

namespace tensorpeek {
namespace {

constexpr Address word_size = sizeof(uint64_t);
// Blocks of this size keep the two workers in different page tables.
constexpr Address block_size = Address{2} << 20;

/// The address ranges that the search can skip.
class Gaps {
 public:
  void add(const AddressRange& gap) {
    constexpr Address smallest_worth_a_jump = Address{16} << 10;
    if (gap.end > gap.begin && gap.size() >= smallest_worth_a_jump)
      begin_by_end_[gap.end / word_size * word_size] = gap.begin / word_size * word_size;
  }

  /// Takes the next blocks to search off the front of `rest`.
  std::vector<AddressRange> take_batch(AddressRange& rest, size_t most_blocks) const {
    std::vector<AddressRange> blocks;
    while (rest.begin < rest.end && blocks.size() < most_blocks) {
      const auto gap = begin_by_end_.upper_bound(rest.begin);
      const Address stop = gap == begin_by_end_.end() ? rest.end : std::min(gap->second, rest.end);
      if (stop <= rest.begin) {
        rest.begin = std::min(gap->first, rest.end);
      } else {
        blocks.push_back({rest.begin, rest.begin + std::min(block_size, stop - rest.begin)});
        rest.begin = blocks.back().end;
      }
    }
    return blocks;
  }

 private:
  std::map<Address, Address> begin_by_end_;
};

class Searcher {
 public:
  Searcher(const Program& program, std::span<const uint64_t> wanted)
      : memory_(program), wanted_(wanted) {}

  Result<std::vector<Address>> search(std::span<const AddressRange> blocks) {
    std::array<std::vector<size_t>, max_workers> indices;
    const auto load = [&](Worker worker, int64_t block) -> Result<void> {
      const auto [begin, end] = blocks[block];
      buffers_[worker].resize(block_size / word_size);
      const auto words = std::span(buffers_[worker]).first((end - begin) / word_size);
      const ReadRequest request{begin, std::as_writable_bytes(words)};
      // A hole leaves stale words, which fail the caller's check.
      for (const Hole& hole : memory_.read({&request, 1}))
        unreadable_ += static_cast<int64_t>(hole.size());
      indices[worker] = find_words(words, wanted_);
      return {};
    };
    std::vector<Address> found;
    const auto use = [&](Worker worker, int64_t block) -> Result<void> {
      for (const size_t index : indices[worker])
        found.push_back(blocks[block].begin + (index * word_size));
      return {};
    };
    TRY(run_pipeline(std::ssize(blocks), memory_.is_direct(), load, use));
    return found;
  }

  /// A batch is large enough to pay for starting a thread, and small enough to notice Ctrl-C.
  size_t batch_size() const { return memory_.is_direct() ? 128 : 4; }
  int64_t unreadable() const { return unreadable_; }

 private:
  HostMemory memory_;
  std::span<const uint64_t> wanted_;
  std::array<std::vector<uint64_t>, max_workers> buffers_;
  std::atomic<int64_t> unreadable_ = 0;
};

int64_t size_of(const Region& region) { return static_cast<int64_t>(region.size()); }

}  // namespace

Result<int64_t> scan_memory(const Program& program, std::span<const uint64_t> wanted,
                            const CandidateVisitor& on_candidate) {
  std::vector<Region> regions = searchable_regions(program);
  // Some debug servers have no memory map, such as QEMU's.
  const GlibcHeaps heaps = regions.empty() ? glibc_heaps(program) : GlibcHeaps{};
  for (const AddressRange& heap : heaps.ranges) regions.push_back({heap});
  if (regions.empty()) return fail("the debugger cannot list the program's memory");
  // Matches in the small regions often let the search skip most of the large ones.
  std::ranges::sort(regions, {}, size_of);
  int64_t total = 0;
  for (const Region& region : regions) total += size_of(region);

  Progress progress(program.console(), total);
  Searcher searcher(program, wanted);
  Gaps gaps;
  int64_t done = 0;
  for (const Region& region : regions) {
    for (AddressRange rest = region; rest.begin < rest.end;) {
      for (const Address address :
           TRY(searcher.search(gaps.take_batch(rest, searcher.batch_size()))))
        gaps.add(on_candidate(address));
      TRY(progress.reach(done + static_cast<int64_t>(rest.begin - region.begin)));
    }
    done += size_of(region);
  }
  return searcher.unreadable() + heaps.missing_bytes;
}

}  // namespace tensorpeek
