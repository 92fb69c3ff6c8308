// The blocks at one column of 4 or 8 rows are merged into a group, which has each member of a block
// in turn. Within a member, the rows take turns to give a few bytes. A tensor's `extra` points to
// an object whose class says how: ggml::cpu::repack::tensor_traits<Block, bytes a turn, rows, ...>.

#include "plugin/libraries/ggml/repacked.h"

#include <algorithm>
#include <utility>

#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

struct BlockMember {
  enum class Change : uint8_t { none, signed_nibbles, transposed_factors };

  int offset, size;  // in a plain block
  int turn = 0;      // This is 0 where the class gives the bytes of a turn.
  Change change = Change::none;
};

struct RepackedType {
  std::string_view dtype;
  std::vector<BlockMember> members;  // in the order of a group
};

const RepackedType* repacked_type(std::string_view dtype) {
  using enum BlockMember::Change;
  static const auto types = std::to_array<RepackedType>({
      {"q4_0", {{0, 2, 2}, {2, 16, 0, signed_nibbles}}},
      {"q8_0", {{0, 2, 2}, {2, 32}}},
      {"iq4_nl", {{0, 2, 2}, {2, 16}}},
      {"mxfp4", {{0, 1, 1}, {1, 16}}},
      {"q2_K", {{80, 2, 2}, {82, 2, 2}, {0, 16, 2}, {16, 64}}},
      {"q4_K", {{0, 2, 2}, {2, 2, 2}, {4, 12, 0, transposed_factors}, {16, 128}}},
      {"q5_K", {{0, 2, 2}, {2, 2, 2}, {4, 12, 0, transposed_factors}, {16, 32}, {48, 128}}},
      {"q6_K", {{208, 2, 2}, {192, 16, 1}, {0, 128}, {128, 64}}},
  });
  const auto* found = std::ranges::find(types, dtype, &RepackedType::dtype);
  return found != types.end() ? found : nullptr;
}

/// Twelve bytes hold a scale and a minimum of 6 bits for each of a block's 8 parts. A group has
/// twelve such bytes for each part instead, with the factors of its 8 rows.
void restore_factors(const uint8_t* group, int row, uint8_t* out) {
  std::fill_n(out, 12, 0);
  for (int part = 0; part < 8; ++part, group += 12) {
    for (const int kind : {0, 4}) {
      const int factor = row < 4
                             ? group[kind + row] & 63
                             : (group[row + 4] >> kind & 15) | (group[kind + row - 4] >> 6 << 4);
      out[kind + (part % 4)] |= part < 4 ? factor : factor >> 4 << 6;
      if (part >= 4) out[part + 4] |= (factor & 15) << kind;
    }
  }
}

struct Repacking {
  const RepackedType* type;
  int turn, rows;

  void restore_block(const uint8_t* group, int row, uint8_t* out) const {
    for (const BlockMember& member : type->members) {
      if (member.change == BlockMember::Change::transposed_factors) {
        restore_factors(group, row, out + member.offset);
      } else {
        const int step = member.turn != 0 ? member.turn : turn;
        const uint8_t flipped = member.change == BlockMember::Change::signed_nibbles ? 0x88 : 0;
        for (int first = 0; first < member.size; first += step) {
          for (int i = 0; i < step; ++i)
            out[member.offset + first + i] = group[(first * rows) + (row * step) + i] ^ flipped;
        }
      }
      group += ptrdiff_t{member.size} * rows;
    }
  }
};

std::optional<Repacking> repacking_of(const Program& program, const GgmlNode& owner) {
  const Address vtable = program.read<Address>(owner.extra).value_or(0);
  const Address type_info = program.read<Address>(vtable - 8).value_or(0);
  const std::string name =
      program.read_string(program.read<Address>(type_info + 8).value_or(0), 96).value_or("");
  const RepackedType* type = repacked_type(owner.dtype->name);
  if (type == nullptr) return std::nullopt;
  const std::string block = fmt::format("block_{}", type->dtype);
  for (const auto& [turn, rows] : {std::pair{8, 8}, {4, 8}, {8, 4}, {4, 4}}) {
    const bool exists = rows == 8 || !type->dtype.ends_with('K');
    if (exists && name.starts_with(fmt::format("N4ggml3cpu6repack13tensor_traitsI{}{}Ll{}ELl{}E",
                                               block.size(), block, turn, rows)))
      return Repacking{type, turn, rows};
  }
  return std::nullopt;
}

/// Its addresses are offsets into the plain tensor.
class RepackedStorage : public Storage {
 public:
  RepackedStorage(const GgmlNode& owner, Repacking repacking, int64_t offset, int64_t size)
      : Storage(offset, size - offset),
        data_(owner.data),
        repacking_(repacking),
        block_bytes_(owner.dtype->block_bytes),
        columns_(owner.ne[0] / owner.dtype->block_size) {}

  bool is_direct(const ReadContext& context, const Descriptor& /*tensor*/) const override {
    return context.host.is_direct();
  }

  /// Each request is for whole blocks.
  Result<ReadReport> read_bytes(const ReadContext& context, const Descriptor& /*tensor*/,
                                std::span<const ReadRequest> requests) const override {
    std::vector<Address> groups;
    for (const auto& [address, into] : requests) {
      for (size_t done = 0; done < into.size(); done += block_bytes_)
        groups.push_back(group_of(address + done));
    }
    std::ranges::sort(groups);
    groups.erase(std::ranges::unique(groups).begin(), groups.end());
    const Bytes packed = TRY(read_groups(context, groups));

    for (const auto& [address, into] : requests) {
      for (size_t done = 0; done < into.size(); done += block_bytes_) {
        const size_t at =
            std::ranges::lower_bound(groups, group_of(address + done)) - groups.begin();
        repacking_.restore_block(reinterpret_cast<const uint8_t*>(&packed[at * group_bytes()]),
                                 static_cast<int>(row_of(address + done) % repacking_.rows),
                                 reinterpret_cast<uint8_t*>(&into[done]));
      }
    }
    return ReadReport{};
  }

 private:
  size_t group_bytes() const { return block_bytes_ * repacking_.rows; }
  size_t row_of(Address plain) const { return plain / block_bytes_ / columns_; }
  Address group_of(Address plain) const {
    const size_t column = plain / block_bytes_ % columns_;
    return data_ + (((row_of(plain) / repacking_.rows * columns_) + column) * group_bytes());
  }

  Result<Bytes> read_groups(const ReadContext& context, std::span<const Address> groups) const {
    Bytes packed(groups.size() * group_bytes());
    std::vector<ReadRequest> reads;
    for (size_t i = 0; i < groups.size(); ++i) {
      if (i == 0 || groups[i] != groups[i - 1] + group_bytes())
        reads.push_back({groups[i], std::span(packed).subspan(i * group_bytes(), 0)});
      reads.back().into = {reads.back().into.data(), reads.back().into.size() + group_bytes()};
    }
    const std::vector<Hole> holes = context.host.read(reads);
    if (!holes.empty()) return context.program.unreadable(holes.front().begin);
    return packed;
  }

  Address data_;
  Repacking repacking_;
  size_t block_bytes_, columns_;
};

}  // namespace

Result<SourcePtr> before_repacking(const Program& program, const GgmlNode& node,
                                   const GgmlNode& owner) {
  const auto repacking = repacking_of(program, owner);
  if (!repacking || node.dtype != owner.dtype)
    return fail("its backend keeps the elements in a layout of its own");
  Descriptor whole{.dtype = owner.dtype,
                   .layout = Layout::row_major({owner.ne.rbegin(), owner.ne.rend()}),
                   .device = {Device::Kind::cpu},
                   .source = in_program(owner.data)};
  TRY(validate_parts(program, {&whole}));
  const Address offset = node.data - owner.data;
  if (owner.ne[0] % owner.dtype->block_size != 0 || owner.ne[1] % repacking->rows != 0 ||
      offset % owner.dtype->block_bytes != 0 || std::cmp_greater(offset, whole.byte_count())) {
    return fail(
        "expected whole blocks of a repacked tensor with a multiple of {} rows, found byte {} of "
        "{}",
        repacking->rows, offset, bracketed(owner.shape()));
  }
  return std::make_shared<RepackedStorage>(owner, *repacking, offset, whole.byte_count());
}

}  // namespace tensorpeek
