// A chunk is { size_t previous_size, size; } and then the block that `malloc` returns. The low bits
// of `size` are flags. A free chunk is in one of four places:
//   a thread's cache  its block starts with a link, and then a random key that libc also keeps
//   a fast bin        its block starts with a link
//   a bin             its block starts with two links, and the next chunk's flag says that it is
//   free the top           the end of an arena's heap
// The first two kinds of link are stored XORed with their own address over 4096.
//
// A block that is in use may still hold an old link, so a link alone proves nothing. The key does,
// and so does finding the chunk from its arena.

#include "plugin/target/heap/glibc_heap.h"

#include <algorithm>
#include <array>
#include <bit>

#include "plugin/target/memory/host_memory.h"

namespace tensorpeek {
namespace {

constexpr Address alignment = 16, header_bytes = 16, smallest_chunk = 32, largest_cached = 1040;
constexpr Address previous_in_use = 1, is_mapped = 2, flag_bits = 7;
constexpr Address thread_heap_bytes = Address{64} << 20;  // which is also their alignment
constexpr Address highest_address = Address{1} << 48;

// Each chunk of a list takes a read, so the search is short unless a chunk looks free.
constexpr int short_search = 32, long_search = 100'000;

struct Chunk {
  Address previous_size, size_and_flags, link, key;

  Address size() const { return size_and_flags & ~flag_bits; }
  bool is_plausible() const {
    return size() >= smallest_chunk && size() % alignment == 0 && size() < highest_address;
  }
};

/// glibc's `malloc_state`.
struct Arena {
  struct Bin {
    Address first, last;
  };

  std::array<Address, 2> lock_and_flags;
  std::array<Address, 10> fast_bins;
  Address top, last_remainder;
  std::array<Bin, 127> bins;  // the unsorted one, then by rising size; the last is never used
  std::array<Address, 2> bin_map;
  Address next;
};

/// A bin's list is a ring, in which the bin itself stands as a chunk whose links are its members.
Address head_of_bin(Address arena, size_t bin) {
  return arena + offsetof(Arena, bins) + (bin * sizeof(Arena::Bin)) - header_bytes;
}

Address next_in_list(Address chunk, Address link) { return link ^ ((chunk + header_bytes) >> 12); }

/// Whether a small chunk starts with what could be a link.
bool has_link(Address address, const Chunk& chunk) {
  return chunk.size() <= largest_cached && chunk.link != 0 && chunk.link < highest_address &&
         next_in_list(address, chunk.link) % alignment == 0;
}

/// Memory that cannot be read is left as zeros.
std::vector<Address> words_in(const Program& program, const AddressRange& extent) {
  std::vector<Address> words(extent.size() / sizeof(Address));
  const ReadRequest piece{extent.begin, std::as_writable_bytes(std::span(words))};
  HostMemory(program).read({&piece, 1});
  return words;
}

/// libc is stripped of the names that we need, so they are looked for near one that it exports.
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
      symbols.find_symbol("_IO_2_1_stdin_", symbols.has_library("libc.so") ? "libc.so" : "");
  if (anchor.empty()) return libc;
  libc.variables = {anchor.front() - (8 << 10), anchor.front() + (40 << 10)};

  const AddressRange data{libc.variables.begin, anchor.front() + (8 << 10)};
  const std::vector<Address> words = words_in(program, data);
  for (size_t i = 0; i + 1 < words.size(); ++i) {
    const Address place = data.begin + (i * sizeof(Address));
    // Before its first use the arena is its own `next`. After it, the last empty bin is bin 126.
    if (words[i] == place - offsetof(Arena, next)) libc.main_arena = words[i];
    if (words[i] == place - header_bytes && words[i + 1] == words[i])
      libc.main_arena = words[i] - head_of_bin(0, 126);
  }
  return libc;
}

/// No small number or simple pattern can be the random key.
bool is_cache_key(const Program& program, Address word) {
  return std::popcount(word) >= 12 && std::popcount(word) <= 52 && word >= highest_address &&
         std::ranges::count(words_in(program, libc_of(program).variables), word) > 0;
}

/// Whether the chunks on both sides agree that this one is in use.
bool looks_in_use(const Program& program, Address address, const Chunk& chunk) {
  if ((chunk.size_and_flags & is_mapped) != 0) return true;
  const Address next_flags = program.read<Address>(address + chunk.size() + 8).value_or(0);
  if (has_link(address, chunk) || (next_flags & previous_in_use) == 0) return false;
  // A chunk that was merged into the one before it keeps its old header.
  return (chunk.size_and_flags & previous_in_use) != 0 ||
         program.read<Chunk>(address - chunk.previous_size).value_or(Chunk{}).size() ==
             chunk.previous_size;
}

class ArenaSearch {
 public:
  ArenaSearch(const Program& program, Address wanted, int most_reads)
      : program_(program), wanted_(wanted), reads_left_(most_reads) {}

  bool finds_in(Address address) {
    const auto arena = program_.read<Arena>(address);
    if (!arena || arena->bins.back().first != head_of_bin(address, arena->bins.size() - 1))
      return false;
    if (wanted_ >= arena->top && holds_wanted(arena->top, chunk_at(arena->top))) return true;
    // What was freed last is in the unsorted bin, and a large chunk is the likeliest to hold it.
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
      if (chunk.key != previous) return false;  // which is the link backwards here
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

}  // namespace

bool is_free_in_glibc(const Program& program, Address address) {
  const Libc& libc = libc_of(program);
  // A shared libc is mapped high, with every heap under it and the main thread's stack above it.
  const bool is_on_stack = libc.main_arena > highest_address / 4 && address > libc.main_arena;
  if (libc.main_arena == 0 || address < page_size || is_on_stack) return false;

  // The address may be inside its block, as for a view or an aligned allocation.
  constexpr Address widest_alignment = 64;
  const Address last_chunk = (address / alignment * alignment) - header_bytes;
  const AddressRange before{last_chunk - largest_cached, last_chunk + sizeof(Chunk)};
  const std::vector<Address> words = words_in(program, before);
  int most_reads = short_search;
  for (Address start = last_chunk; start >= before.begin; start -= alignment) {
    const Address* word = &words[(start - before.begin) / sizeof(Address)];
    const Chunk chunk{word[0], word[1], word[2], word[3]};
    if (!chunk.is_plausible() || start + chunk.size() + 8 <= address) continue;
    if (has_link(start, chunk) && is_cache_key(program, chunk.key)) return true;
    if (last_chunk - start > widest_alignment || most_reads == long_search) continue;
    if (looks_in_use(program, start, chunk)) return false;
    most_reads = long_search;
  }

  // The heap of another thread starts with the address of its arena.
  const Address thread_arena =
      program.read<Address>(address / thread_heap_bytes * thread_heap_bytes).value_or(0);
  return std::ranges::any_of(std::array{thread_arena, libc.main_arena}, [&](Address arena) {
    ArenaSearch search(program, address, most_reads);
    // A chunk that looks free is taken to be so if the lists are too long to rule that out.
    return arena != 0 &&
           (search.finds_in(arena) || (most_reads == long_search && search.has_given_up()));
  });
}

}  // namespace tensorpeek
