// In this file, a "chunk" is glibc's: { size_t previous_size, size; } followed by the block that
// `malloc` returns. The low bits of `size` are flags. A free chunk is in one of these:
//
//   tcache    Its block starts with a link, and then a random key that libc also stores.
//   fast bin  Its block starts with a link.
//   bin       Its block starts with two links, and a flag in the next chunk marks it as free.
//   top       It is the end of an arena's heap.
//
// The links of the tcache and the fast bins are XORed with their own address shifted right by 12.
//
// A block in use may still hold a stale link, so a link alone proves nothing. A chunk is free if it
// has the tcache key, or if it can be reached from its arena.

#include "plugin/target/heap/glibc_heap.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>

#include "plugin/target/memory/host_memory.h"

namespace tensorpeek {
namespace {

constexpr Address alignment = 16, header_bytes = 16, smallest_chunk = 32,
                  largest_tcache_chunk = 1040;
constexpr Address previous_in_use = 1, is_mapped = 2, flag_bits = 7;
// The heap of a thread has this size and this alignment.
constexpr Address thread_heap_bytes = Address{64} << 20;
constexpr Address highest_address = Address{1} << 48;

// Following a list costs one read per chunk, so the search is short unless the chunk looks free.
constexpr int short_search = 32, long_search = 100'000;
constexpr size_t most_heaps = 4096;

struct Chunk {
  Address previous_size, size_and_flags, link, key;

  Address size() const { return size_and_flags & ~flag_bits; }
  bool is_plausible() const {
    return size() >= smallest_chunk && size() % alignment == 0 && size() < highest_address;
  }
};

/// Mirrors glibc's `malloc_state`.
struct Arena {
  struct Bin {
    Address first, last;
  };

  std::array<Address, 2> lock_and_flags;
  std::array<Address, 10> fast_bins;
  Address top, last_remainder;
  std::array<Bin, 127> bins;  // the unsorted bin, then by size; the last is never used
  std::array<Address, 2> bin_map;
  Address next;
};

/// Mirrors the members of `malloc_state` that follow those.
struct ArenaTail {
  Address next_free, attached_threads, system_bytes;
};

/// Mirrors glibc's `heap_info`, with which each heap of a thread's arena starts.
struct ThreadHeap {
  Address arena, previous, size;
};

/// Returns the address of a bin's list head. The list is circular, and its head is a fake chunk
/// whose links overlay the bin's two members.
Address head_of_bin(Address arena, size_t bin) {
  return arena + offsetof(Arena, bins) + (bin * sizeof(Arena::Bin)) - header_bytes;
}

Address next_in_list(Address chunk, Address link) { return link ^ ((chunk + header_bytes) >> 12); }

/// Returns true if a small chunk starts with a plausible tcache or fast bin link.
bool has_link(Address address, const Chunk& chunk) {
  return chunk.size() <= largest_tcache_chunk && chunk.link != 0 && chunk.link < highest_address &&
         next_in_list(address, chunk.link) % alignment == 0;
}

/// Reads a range as words. Unreadable memory is left as zeros.
std::vector<Address> words_in(const Program& program, const AddressRange& range) {
  std::vector<Address> words(range.size() / sizeof(Address));
  const ReadRequest request{range.begin, std::as_writable_bytes(std::span(words))};
  HostMemory(program).read({&request, 1});
  return words;
}

/// Locates libc's private variables. Their symbols are stripped, so they are searched for near an
/// exported one.
struct Libc {
  bool is_known = false;
  AddressRange variables;
  Address main_arena = 0;
};

const Libc& libc_of(const Program& program) {
  auto& libc = program.until_library_change().get<Libc>();
  if (std::exchange(libc.is_known, true)) return libc;
  Symbols& symbols = program.symbols();
  const auto anchor =
      symbols.find_symbol("_IO_2_1_stdin_", program.has_library("libc.so") ? "libc.so" : "");
  if (anchor.empty()) return libc;
  libc.variables = {anchor.front() - (8 << 10), anchor.front() + (40 << 10)};

  const AddressRange data{libc.variables.begin, anchor.front() + (8 << 10)};
  const std::vector<Address> words = words_in(program, data);
  for (size_t i = 0; i + 1 < words.size(); ++i) {
    const Address address = data.begin + (i * sizeof(Address));
    // Before its first use, the arena is recognised by `next`, which points to the arena itself.
    // After that, it is recognised by the last bin (126), which is always empty and so self-linked.
    if (words[i] == address - offsetof(Arena, next)) libc.main_arena = words[i];
    if (words[i] == address - header_bytes && words[i + 1] == words[i])
      libc.main_arena = words[i] - head_of_bin(0, 126);
  }
  return libc;
}

/// Returns true if the word looks random and is also among libc's variables, as the tcache key is.
bool is_tcache_key(const Program& program, Address word) {
  return std::popcount(word) >= 12 && std::popcount(word) <= 52 && word >= highest_address &&
         std::ranges::count(words_in(program, libc_of(program).variables), word) > 0;
}

/// Returns true if both neighbouring chunks agree that this one is in use.
bool looks_in_use(const Program& program, Address address, const Chunk& chunk) {
  if ((chunk.size_and_flags & is_mapped) != 0) return true;
  const Address next_flags = program.read<Address>(address + chunk.size() + 8).value_or(0);
  if (has_link(address, chunk) || (next_flags & previous_in_use) == 0) return false;
  // A chunk that was merged into the one before it keeps its old header.
  return (chunk.size_and_flags & previous_in_use) != 0 ||
         program.read<Chunk>(address - chunk.previous_size).value_or(Chunk{}).size() ==
             chunk.previous_size;
}

struct FirstWords : std::map<Address, Address> {};

/// The heap of a thread other than the main one starts with the address of its arena. For any other
/// address that start is often unmapped, which is slow to find out, so the answer is kept.
Address thread_arena_of(const Program& program, Address address) {
  const auto [entry, is_new] = program.until_resume().get<FirstWords>().try_emplace(
      address / thread_heap_bytes * thread_heap_bytes);
  if (is_new) entry->second = program.read<Address>(entry->first).value_or(0);
  return entry->second;
}

class ArenaSearch {
 public:
  ArenaSearch(const Program& program, Address wanted, int max_reads)
      : program_(program), wanted_(wanted), reads_left_(max_reads) {}

  bool finds_in(Address address) {
    const auto arena = program_.read<Arena>(address);
    if (!arena || arena->bins.back().first != head_of_bin(address, arena->bins.size() - 1))
      return false;
    if (wanted_ >= arena->top && holds_wanted(arena->top, chunk_at(arena->top))) return true;
    // The unsorted bin is searched first, as it has the most recently freed chunks. The other bins
    // go from large to small, because a large chunk is more likely to contain the address.
    for (size_t i = 0; i < arena->bins.size(); ++i) {
      const size_t bin = i == 0 ? 0 : arena->bins.size() - i;
      if (finds_in_bin(head_of_bin(address, bin), arena->bins[bin].first)) return true;
    }
    for (size_t bin = 0; bin < arena->fast_bins.size(); ++bin) {
      if (finds_in_fast_bin(arena->fast_bins[bin], smallest_chunk + (bin * alignment))) return true;
    }
    return false;
  }

  bool has_given_up() const { return reads_left_ < 0; }

 private:
  Chunk chunk_at(Address address) {
    return address != 0 && reads_left_-- > 0 ? program_.read<Chunk>(address).value_or(Chunk{})
                                             : Chunk{};
  }

  bool holds_wanted(Address address, const Chunk& chunk) const {
    return chunk.is_plausible() &&
           AddressRange{address + header_bytes, address + chunk.size()}.contains(wanted_);
  }

  bool finds_in_bin(Address head, Address address) {
    for (Address previous = head; address != head;) {
      const Chunk chunk = chunk_at(address);
      // In a bin, the word `key` holds the backward link.
      if (chunk.key != previous) return false;
      if (holds_wanted(address, chunk)) return true;
      previous = std::exchange(address, chunk.link);
    }
    return false;
  }

  bool finds_in_fast_bin(Address address, Address size) {
    for (Chunk chunk{}; (chunk = chunk_at(address)).size() == size;
         address = next_in_list(address, chunk.link)) {
      if (holds_wanted(address, chunk)) return true;
    }
    return false;
  }

  const Program& program_;
  Address wanted_;
  int reads_left_;
};

/// Returns the heap that ends at the program break, and perhaps the variables just below it.
AddressRange heap_below_break(const Program& program, Address most_bytes) {
  constexpr Address step = 64 << 10;
  Address end = 0;
  for (const Address variable : program.symbols().find_symbol("__curbrk", "libc.so"))
    end = program.read<Address>(variable).value_or(0);
  Address begin = end;
  while (end - begin < most_bytes && begin > step && program.read<char>(begin - step))
    begin -= step;
  return {begin, end};
}

void add_main_heap(const Program& program, const Arena& arena, Address bytes, GlibcHeaps& heaps) {
  constexpr Address is_scattered = Address{2} << 32;
  if ((arena.lock_and_flags[0] & is_scattered) == 0) {
    const Address end = arena.top + program.read<Chunk>(arena.top).value_or(Chunk{}).size();
    if (bytes <= end) heaps.ranges.push_back({end - bytes, end});
    return;
  }
  // Once the break cannot grow, glibc maps pieces elsewhere, and keeps no list of them.
  const AddressRange first = heaps.ranges.emplace_back(heap_below_break(program, bytes));
  heaps.missing_bytes += static_cast<int64_t>(
      std::max<uint64_t>(bytes - std::min<uint64_t>(bytes, first.size()), page_size));
}

void add_thread_heaps(const Program& program, Address address, const Arena& arena,
                      GlibcHeaps& heaps) {
  for (Address start = arena.top / thread_heap_bytes * thread_heap_bytes;
       start != 0 && heaps.ranges.size() < most_heaps;) {
    const auto heap = program.read<ThreadHeap>(start);
    if (!heap || heap->arena != address || heap->size > thread_heap_bytes) return;
    heaps.ranges.push_back({start, start + heap->size});
    start = heap->previous;
  }
}

}  // namespace

GlibcHeaps glibc_heaps(const Program& program) {
  constexpr Address largest_heap = Address{1} << 36;
  const Address main_arena = libc_of(program).main_arena;
  GlibcHeaps heaps;
  Address address = main_arena;
  for (size_t count = 0; address != 0 && count < most_heaps; ++count) {
    const auto arena = program.read<Arena>(address);
    const auto tail = program.read<ArenaTail>(address + sizeof(Arena));
    // A program that has its own allocator leaves the main arena empty.
    if (!arena || !tail || tail->system_bytes == 0 || tail->system_bytes > largest_heap) return {};
    if (address == main_arena) {
      add_main_heap(program, *arena, tail->system_bytes, heaps);
    } else {
      add_thread_heaps(program, address, *arena, heaps);
    }
    if (arena->next == main_arena) return heaps;
    address = arena->next;
  }
  return {};
}

bool is_free_in_glibc(const Program& program, Address address) {
  const Libc& libc = libc_of(program);
  // A shared libc is mapped high, with every heap below it and the main thread's stack above it.
  // An emulator maps it lower, and the heaps above it.
  const bool is_on_stack = libc.main_arena > highest_address / 8 * 3 && address > libc.main_arena;
  if (libc.main_arena == 0 || address < page_size || is_on_stack) return false;

  // The address may be in the middle of its block, as for a view or an aligned allocation, so this
  // scans backwards for a chunk header.
  constexpr Address widest_alignment = 64;
  const Address last_chunk = (address / alignment * alignment) - header_bytes;
  const AddressRange before{last_chunk - largest_tcache_chunk, last_chunk + sizeof(Chunk)};
  const std::vector<Address> words = words_in(program, before);
  int max_reads = short_search;
  for (Address start = last_chunk; start >= before.begin; start -= alignment) {
    const Address* word = &words[(start - before.begin) / sizeof(Address)];
    const Chunk chunk{word[0], word[1], word[2], word[3]};
    if (!chunk.is_plausible() || start + chunk.size() + 8 <= address) continue;
    if (has_link(start, chunk) && is_tcache_key(program, chunk.key)) return true;
    if (last_chunk - start > widest_alignment || max_reads == long_search) continue;
    if (looks_in_use(program, start, chunk)) return false;
    max_reads = long_search;
  }

  const Address thread_arena = thread_arena_of(program, address);
  return std::ranges::any_of(std::array{thread_arena, libc.main_arena}, [&](Address arena) {
    ArenaSearch search(program, address, max_reads);
    // If the lists are too long to search, a chunk that looks free is assumed to be free.
    return arena != 0 &&
           (search.finds_in(arena) || (max_reads == long_search && search.has_given_up()));
  });
}

}  // namespace tensorpeek
