// Reaches the GPU through what cuda-gdb adds to GDB.

#include "plugin/gdb/contents.h"
#include "plugin/gdb/gdb_debugger.h"
#include "plugin/gdb/parsing.h"

namespace tensorpeek {
namespace {

class CudaGdb : public DeviceDebugger {
 public:
  bool has_devices() override { return cuda().call("devices").truth(); }
  bool is_in_kernel() override {
    return has_devices() && !cuda().call("get_focus_physical").is_none();
  }
  bool has_unfinished_kernel() override {
    return !has_text(output_of("info cuda kernels"), "No CUDA kernels");
  }

  bool read_device(Address address, std::span<std::byte> into) override {
    const auto global =
        attempt([&] { return cuda().call("read_global_memory", address, into.size()); },
                PyExc_RuntimeError);
    if (global) global->copy_to(into);
    return global || attempt([&] { return read_in_kernel(address, into); }, PyExc_RuntimeError)
                         .value_or(false);
  }

 private:
  static Py cuda() { return gdb().attr("cuda"); }

  /// In a kernel, a pointer can also be to shared or local memory.
  bool read_in_kernel(Address address, std::span<std::byte> into) {
    if (!is_in_kernel()) return false;
    const Bytes bytes = bytes_of(
        gdb().call("parse_and_eval", fmt::format("*(char *) {:#x} @ {}", address, into.size())));
    if (bytes.size() != into.size()) return false;
    std::ranges::copy(bytes, into.begin());
    // This read falls back on the host's memory, where a device address holds only zeros.
    return std::ranges::any_of(bytes, [](std::byte byte) { return byte != std::byte{}; });
  }
};

}  // namespace

DeviceDebugger* cuda_gdb() {
  static CudaGdb debugger;
  static const bool is_cuda_gdb = gdb().has("cuda");
  return is_cuda_gdb ? &debugger : nullptr;
}

}  // namespace tensorpeek
