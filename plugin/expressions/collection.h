// Tensors by name: the contents of a file, a module, a map, a container or a struct.
#pragma once

#include <functional>

#include "plugin/target/object.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

struct NamedTensor {
  /// The keys are joined with dots, as in `layers.0.weight`. The name is not yet safe to show.
  std::string name;
  std::function<Result<Descriptor>()> open;
};

using Collection = std::vector<NamedTensor>;

/// The tensors in an object that is not itself one. It is empty if there are none.
Result<Collection> collection_in(const Object& object);

/// The tensors that are named `key`, or `key` and then a dot, with that taken off their names. If
/// there are none, the error lists the nearest keys.
Result<Collection> under_key(const Collection& collection, std::string_view key);

/// Opens the only tensor, or fails with the keys to choose from.
Result<Descriptor> only_tensor(const Collection& collection);

}  // namespace tensorpeek
