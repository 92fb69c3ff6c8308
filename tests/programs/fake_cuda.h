// The controls of the stand-in driver, which a test program reaches through `fake_controls`.
#pragma once

#include <cuda.h>

#include <cstddef>

enum class Memory { plain, pooled, managed, pinned, orphaned };

struct FakeControls {
  /// `pooled` belongs to no context, and `orphaned` to a device that has none active.
  void* (*allocate)(Memory kind, int device, const void* contents, size_t size);
  CUstream (*create_stream)(bool blocking);
  /// Writes `value` to `target` once the stream has been polled that often; -1 is never.
  void (*queue)(CUstream stream, void* target, float value, int polls);
  void (*begin_capture)(CUstream stream);
  /// Every later call gives this.
  void (*fail_with)(CUresult error);
  /// Runs `work` on a frame of the driver's, holding its lock.
  void (*call_back)(void (*work)());
  /// Null, or what a caller has left changed.
  const char* (*damage)();

  CUstream torch_stream;
  size_t calls, bytes_copied;
};
