#include "plugin/agent/trace_file.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>

#include "formatter/array/tiling.h"
#include "formatter/trace/line.h"
#include "plugin/agent/debugger.h"
#include "plugin/agent/floating_point.h"
#include "plugin/agent/location.h"
#include "plugin/agent/storage_map.h"

namespace tensorpeek::agent {
namespace {

struct TracedStorage {
  uint32_t trace = 0;
  int64_t number = 0;
};

StorageMap<TracedStorage>& traced_storages() { return lasting<StorageMap<TracedStorage>>(); }

int64_t storage_number(const void* storage) {
  return traced_storages().read(storage, [](const TracedStorage& traced) {
    return traced.trace == mailbox().settings.trace ? traced.number : 0;
  });
}

void give_number(const Operand& output) {
  traced_storages().change(output.storage, output.pin, [](TracedStorage& traced) {
    static int64_t last = 0;  // The lock of the map guards this.
    const uint32_t trace = mailbox().settings.trace;
    if (traced.trace != trace) traced = {trace, ++last};
  });
}

/// The hash is the same for all shapes that have the same elements in the same order.
uint32_t part_of(const Operand& operand) {
  const bool is_whole = !operand.is_partial && operand.layout.is_row_major();
  if ((is_whole && !operand.has_lazy_signs) || element_count(operand.layout.shape) == 0) return 0;
  const Layout layout = coalesced(operand.layout);
  uint64_t hash = operand.scatter_hash;
  hash = mixed(hash, operand.has_lazy_signs ? 1 : 0);
  hash = mixed(hash, layout.offset + operand.data_index);
  for (size_t axis = 0; axis < layout.rank(); ++axis)
    hash = mixed(mixed(hash, layout.shape[axis]), layout.strides[axis]);
  return (hash >> 32) | 1;
}

TracedTensor traced_tensor(const Operand& operand) {
  TracedTensor tensor{std::string(operand.dtype_name), operand.layout.shape};
  tensor.storage = storage_number(operand.storage);
  if (tensor.storage != 0) tensor.part = part_of(operand);
  tensor.is_in_place = operand.is_in_place;
  return tensor;
}

/// A view may repeat its elements any number of times, which costs the program nothing.
bool is_cheap_to_read(const Operand& view) {
  const int64_t count = element_count(view.layout.shape);
  const auto range = count > 0 ? reach(view.layout) : std::nullopt;
  return range && count <= std::max<int64_t>(range->highest - range->lowest + 1, 1 << 16);
}

int thread_number() {
  static std::atomic<int> threads = 0;
  thread_local const int number = threads++;
  return number;
}

std::optional<Figures> figures_for(const Operand& output) {
  if (output.has_lazy_signs) return std::nullopt;
  if (output.data != nullptr) return figures_of(output.data, *output.dtype, output.layout);
  return output.kernels != nullptr ? output.kernels->figures(output) : std::nullopt;
}

std::string line_for(const Operation& operation, bool is_view) {
  const Location location = users_location();
  TracedOperator traced{operation.name, operation.node,
                        location.file.empty() ? location.function : location.file, location.line,
                        thread_number()};
  traced.is_view = is_view;
  const DefaultFloatingPoint environment;
  for (const Operand& input : operation.inputs) traced.inputs.push_back(traced_tensor(input));
  for (const Operand& output : operation.outputs) {
    give_number(output);
    TracedTensor& tensor = traced.outputs.emplace_back(traced_tensor(output));
    if (!is_view || is_cheap_to_read(output)) tensor.figures = figures_for(output);
  }
  return trace_line(traced);
}

/// Returns an errno, or 0. The file is opened for each line, so that the program never has a
/// descriptor of ours to close or to reuse.
int append(const char* path, const std::string& line) {
  const int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0) return errno;
  // A write past `ulimit -f` would kill the program.
  rlimit limit{};
  struct stat status{};
  const bool is_too_long = getrlimit(RLIMIT_FSIZE, &limit) == 0 && fstat(file, &status) == 0 &&
                           status.st_size + line.size() > limit.rlim_cur;
  errno = is_too_long ? EFBIG : ENOSPC;  // A short write sets no errno.
  const bool is_whole = !is_too_long && write(file, line.data(), line.size()) == std::ssize(line);
  const int error = is_whole ? 0 : errno;
  close(file);
  return error;
}

void write_line(const Operation& operation, bool is_view) {
  static std::atomic<uint32_t> failed_trace = 0;
  const AgentSettings& settings = mailbox().settings;
  const uint32_t trace = settings.trace;
  if (failed_trace == trace) return;
  const std::string line = line_for(operation, is_view);
  // The user may have stopped the trace while this thread was busy with the line.
  if (settings.trace != trace) return;
  const int error = append(settings.trace_path.data(), line);
  if (error == 0 && !is_view) count(&AgentCounts::traced);
  if (error == 0) return;
  failed_trace = trace;
  note_once(std::string("the trace ends here, as the program cannot write to ")
                .append(settings.trace_path.data())
                .append(": ")
                .append(std::strerror(error)));
}

}  // namespace

void write_trace_line(const Operation& operation) { write_line(operation, false); }

void trace_views(Operation& operation) {
  operation.complete();
  std::erase_if(operation.outputs, [&](const Operand& view) {
    return storage_number(view.storage) == 0 ||
           std::ranges::any_of(operation.inputs, [&](const Operand& input) {
             return input.storage == view.storage && input.dtype == view.dtype &&
                    part_of(input) == part_of(view);
           });
  });
  if (!operation.outputs.empty()) write_line(operation, true);
}

}  // namespace tensorpeek::agent
