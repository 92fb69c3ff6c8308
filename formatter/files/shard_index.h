// The index of a sharded Hugging Face checkpoint is {"weight_map": {KEY: SHARD, ...}, ...}. Each
// shard is a safetensors or PyTorch file beside it.
#pragma once

#include "formatter/files/reader.h"

namespace tensorpeek {

/// A shard is opened only when one of its tensors is.
Result<FileEntries> list_shard_index(const InputFile& file);

}  // namespace tensorpeek
