// PyTorch pickles a tensor as one of these calls, whose metadata is optional:
//   torch._utils._rebuild_tensor_v2(storage, offset, sizes, strides, requires_grad, hooks,
//   metadata) torch._utils._rebuild_tensor_v3(the same up to hooks, dtype, metadata)
//   torch._tensor._rebuild_from_type_v2(one of those functions, class, its arguments, attributes)
// A storage is the persistent reference ("storage", class, key, device, count). Its class gives the
// dtype, except that newer dtypes have an UntypedStorage of bytes. Its bytes are in the file
// whatever the device was.
#pragma once

#include "formatter/files/pytorch/pickle.h"
#include "formatter/files/reader.h"

namespace tensorpeek {

/// A pickle, with the storages that it refers to.
struct Checkpoint {
  InputFile file;
  std::shared_ptr<const Pickle> pickle;
  std::function<Result<InputFile>(const std::string& key)> storage;
  std::endian order = std::endian::little;
};

bool is_storage(const PickleValue& value);
Result<const DType*> storage_dtype(const PickleValue& storage);

/// Whether the value is a tensor or an array of any kind, even one that cannot be read.
bool is_pickled_tensor(const PickleValue& value);
Result<FileTensor> read_pickled_tensor(const Checkpoint& checkpoint, const PickleValue& value);

}  // namespace tensorpeek
