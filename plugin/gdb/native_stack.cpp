#include "plugin/gdb/native_stack.h"

#include <unwind.h>

#include <algorithm>

#include "plugin/target/os/system.h"

namespace tensorpeek {
namespace {

struct NativeFrame {
  uintptr_t function, stack_end;
};

std::vector<NativeFrame> nearest_frames(size_t most) {
  struct Walk {
    size_t most;
    std::vector<NativeFrame> frames;
  } walk{most, {}};
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* data) {
        auto& [limit, frames] = *static_cast<Walk*>(data);
        frames.push_back({_Unwind_GetRegionStart(frame), _Unwind_GetCFA(frame)});
        return frames.size() < limit ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
  return walk.frames;
}

}  // namespace

std::vector<uint64_t> calling_functions() {
  std::vector<uint64_t> functions;
  for (const NativeFrame& frame : nearest_frames(26)) functions.push_back(frame.function);
  return functions;
}

std::vector<std::string> texts_of_callers() {
  const std::vector<NativeFrame> frames = nearest_frames(100);
  if (frames.empty()) return {};
  // NOLINTBEGIN(*-no-int-to-ptr): the unwinder gives addresses as numbers
  std::vector<Address> words(reinterpret_cast<const Address*>(frames.front().stack_end),
                             reinterpret_cast<const Address*>(frames.back().stack_end));
  // NOLINTEND(*-no-int-to-ptr)
  std::ranges::sort(words);
  words.erase(std::ranges::unique(words).begin(), words.end());
  return own_texts_at(words);
}

}  // namespace tensorpeek
