#pragma once

#include "plugin/tensor/sources/storage.h"
#include "plugin/tensor/tile_reader.h"

namespace tensorpeek {

/// A reader for a storage of a built-in dtype. It copies the bytes, and decodes nothing.
std::unique_ptr<TileReader> copying_tile_reader(const ReadContext& context,
                                                const Descriptor& tensor, const Storage& storage);

/// Copies `count` pieces of `size` bytes. The steps between them are in bytes.
void copy_pieces(const std::byte* from, int64_t from_step, std::byte* to, int64_t to_step,
                 int64_t count, size_t size);

}  // namespace tensorpeek
