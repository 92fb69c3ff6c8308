#pragma once

#include "plugin/tensor/sources/storage.h"
#include "plugin/tensor/tile_reader.h"

namespace tensorpeek {

/// A reader for a storage of a built-in dtype. It copies the bytes, and decodes nothing.
std::unique_ptr<TileReader> copying_tile_reader(const ReadContext& context,
                                                const Descriptor& tensor, const Storage& storage);

}  // namespace tensorpeek
