#include "plugin/agent/trace_file.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cfenv>
#include <cstring>

#include "formatter/trace/line.h"
#include "plugin/agent/debugger.h"
#include "plugin/agent/location.h"

namespace tensorpeek::agent {
namespace {

/// Keeps our arithmetic apart from the program's rounding mode, exception flags and traps.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&programs_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&programs_); }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;

 private:
  std::fenv_t programs_{};
};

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

std::string line_for(const Operation& operation) {
  const Location location = users_location();
  TracedOperator traced{operation.name, operation.node,
                        location.file.empty() ? location.function : location.file, location.line,
                        thread_number()};
  const DefaultFloatingPoint environment;
  for (const Operand& input : operation.inputs)
    traced.inputs.push_back({std::string(input.dtype_name), input.layout.shape});
  for (const Operand& output : operation.outputs) {
    traced.outputs.push_back(
        {std::string(output.dtype_name), output.layout.shape, figures_for(output)});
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

}  // namespace

void write_trace_line(const Operation& operation) {
  static std::atomic<uint32_t> failed_trace = 0;
  const AgentSettings& settings = mailbox().settings;
  const uint32_t trace = settings.trace;
  if (failed_trace == trace) return;
  const std::string line = line_for(operation);
  // The user may have stopped the trace while this thread was busy with the line.
  if (settings.trace != trace) return;
  const int error = append(settings.trace_path.data(), line);
  if (error == 0) return count(&AgentCounts::traced);
  failed_trace = trace;
  note_once(std::string("the trace ends here, as the program cannot write to ")
                .append(settings.trace_path.data())
                .append(": ")
                .append(std::strerror(error)));
}

}  // namespace tensorpeek::agent
