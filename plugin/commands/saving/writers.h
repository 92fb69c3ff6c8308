// The writers of the formats that hold a tensor's values.
#pragma once

#include "formatter/files/file.h"
#include "plugin/commands/command.h"
#include "plugin/tensor/walk.h"

namespace tensorpeek {

struct SaveJob {
  const Invocation& call;
  Descriptor tensor;
  std::string expression;
  OutputFile file;
  std::optional<Collection> collection;  // Only a .npz takes one, in place of the tensor.
  bool unsynced = false;

  Result<void> each_chunk(Walk::Order order, const Visit& visit) {
    const WalkReport report =
        TRY(walk(call.program, {&tensor}, {device_access(call.arguments), order}, visit));
    unsynced = unsynced || report.unsynced;
    return {};
  }
};

/// Each writer gives what the user should know about the file, or nothing.
using Remark = Result<Record>;

Remark write_npy(SaveJob& job);
Remark write_npz(SaveJob& job);
Remark write_safetensors(SaveJob& job);
Remark write_csv(SaveJob& job);
Remark write_mtx(SaveJob& job);

}  // namespace tensorpeek
