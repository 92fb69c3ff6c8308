#include "formatter/files/packing/deflate.h"

#include <zlib.h>

namespace tensorpeek {

Result<std::string> deflated(std::string_view bytes) {
  uLongf size = compressBound(bytes.size());
  std::string stream(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(stream.data()), &size,
                reinterpret_cast<const Bytef*>(bytes.data()), bytes.size(), Z_BEST_SPEED) != Z_OK)
    return fail("there is not enough memory to compress the file");
  stream.resize(size);
  return stream;
}

}  // namespace tensorpeek
