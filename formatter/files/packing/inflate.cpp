#include "formatter/files/packing/inflate.h"

#include <zlib.h>

#include <algorithm>

#include "formatter/files/budget.h"

namespace tensorpeek {
namespace {

/// Returns whether the stream fills `bytes` exactly.
Result<bool> inflate_into(std::string& bytes, const InputFile& deflated) {
  constexpr int64_t chunk_size = 256 << 10;
  z_stream stream{.next_out = reinterpret_cast<Bytef*>(bytes.data()),
                  .avail_out = static_cast<uInt>(bytes.size())};
  int status = inflateInit2(&stream, -MAX_WBITS);
  const std::unique_ptr<z_stream, int (*)(z_stream*)> end_stream(&stream, inflateEnd);
  for (int64_t at = 0; status == Z_OK && stream.avail_in == 0 && at < deflated.size();
       at += chunk_size) {
    std::string chunk = TRY(deflated.text(at, std::min(chunk_size, deflated.size() - at)));
    stream.next_in = reinterpret_cast<Bytef*>(chunk.data());
    stream.avail_in = chunk.size();
    status = inflate(&stream, Z_NO_FLUSH);
  }
  return status == Z_STREAM_END && stream.avail_out == 0;
}

}  // namespace

Result<InputFile> inflated(const InputFile& deflated, uint64_t size, uint32_t crc) {
  constexpr uint64_t largest = uint64_t{1} << 30;
  constexpr int64_t best_ratio = 1032;  // Deflate cannot do better.
  const std::string& name = deflated.name();
  if (size > largest) {
    return fail("{} inflates to {} bytes: expected at most 1 GiB; save it without compression",
                name, size);
  }
  const auto mismatch = [&] {
    return fail("{} is damaged: its bytes do not match their size and CRC; copy or save it again",
                name);
  };
  if (static_cast<int64_t>(size) / best_ratio > deflated.size()) return mismatch();
  TRY(check_room_to_read(name, static_cast<int64_t>(size)));
  std::string bytes(size, 0);
  if (!TRY(inflate_into(bytes, deflated)) ||
      crc32(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) != crc)
    return mismatch();
  return InputFile::in_memory(name, std::move(bytes));
}

}  // namespace tensorpeek
