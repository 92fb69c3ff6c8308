#include "formatter/files/packing/deflate.h"

#include <zlib.h>

#include <bit>

namespace tensorpeek {

Result<std::string> deflated(std::string_view bytes, Repeats repeats) {
  std::string packed(compressBound(bytes.size()) + (bytes.size() / 256), '\0');
  z_stream stream{.next_in = std::bit_cast<Bytef*>(bytes.data()),
                  .avail_in = static_cast<uInt>(bytes.size()),
                  .next_out = reinterpret_cast<Bytef*>(packed.data()),
                  .avail_out = static_cast<uInt>(packed.size())};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS, MAX_MEM_LEVEL,
               repeats == Repeats::runs ? Z_RLE : Z_DEFAULT_STRATEGY);
  const bool is_whole = deflate(&stream, Z_FINISH) == Z_STREAM_END;
  deflateEnd(&stream);
  if (!is_whole || stream.total_in != bytes.size())
    return fail("there is not enough memory to compress the file");
  packed.resize(stream.total_out);
  return packed;
}

}  // namespace tensorpeek
