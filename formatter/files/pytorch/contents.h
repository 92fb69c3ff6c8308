// A checkpoint is any Python value with tensors in it. These are the values that hold them:
//   a dict, a list or a tuple, or an object that was given items, as an OrderedDict is
//   a torch.nn.Module, whose state has the dicts _parameters, _buffers and _modules
//   a TorchScript module, as C++ writes, whose class is in __torch__ and whose state is a dict
//   any other object, in its state or else in its arguments
#pragma once

#include "formatter/files/pytorch/tensor.h"

namespace tensorpeek {

Result<FileEntries> list_checkpoint(Checkpoint checkpoint);

}  // namespace tensorpeek
