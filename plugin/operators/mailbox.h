// The memory that the debugger shares with the agent, which is the library that it loads into the
// program to watch operators. Both are built together, so they agree on these layouts.
#pragma once

#include <array>
#include <cstdint>

#include "plugin/libraries/libtorch/layout.h"

namespace tensorpeek {

/// An array in the program's memory.
template <class T>
struct Items {
  uint64_t address = 0, count = 0;

  Items() = default;
  explicit Items(const auto& range)
      : address(reinterpret_cast<uint64_t>(range.data())), count(range.size()) {}
};

/// What the user has asked for. Only the debugger writes this, while the program is stopped.
struct AgentSettings {
  bool catches_nan = false, catches_inf = false, catches_error = false;
  /// Each trace has a new number, and 0 means that there is none.
  uint32_t trace = 0;
  std::array<char, 4096> trace_path{};

  bool catches_values() const { return catches_nan || catches_inf; }
  bool catches() const { return catches_values() || catches_error; }
  bool is_active() const { return catches() || trace != 0; }
};

struct AgentCounts {
  uint64_t checked = 0, unchecked = 0, traced = 0;
};

/// An input or an output of the operator at which the program has stopped.
struct ReportedTensor {
  Items<char> role;  // the name of its argument
  Items<char> dtype;
  Items<int64_t> shape, strides;
  int64_t offset = 0;
  bool is_overwritten = false;
  /// The values are those of the agent's copy if it has one, and else of the library's own object.
  /// With neither, they are gone.
  uint64_t copy = 0, object = 0;
};

/// The values that an operator has made, beside others that it has passed on.
struct NewValues {
  int64_t count = 0;
  int64_t first = 0;  // a flat index
};

struct Report {
  enum class Kind : uint8_t { made, arrived, threw };

  Kind kind;
  bool is_nan;  // If this is false, the value is an infinity.
  /// The input in which the value has arrived, or -1 if it is a number among the arguments. For a
  /// value that was made, it is an input that could not be searched, or -1.
  int carrier;
  int output;  // the first that has the value
  NewValues new_values;
  Items<char> library, name;
  Items<char> node;     // the backward node, or the library's own name for this result
  Items<char> inner;    // the first operator inside this one whose result had the value
  Items<char> reason;   // the message of an exception, if it is known
  Items<char> reached;  // where the program is, if it has gone on since the operator
  Items<ReportedTensor> inputs, outputs;
  Items<char> file, function;
  int line;
  uint64_t return_address;  // into the user's native code, or 0
};

/// What the debugger knows of a return address.
struct CallSite {
  enum class Kind : uint8_t { unanswered, library_header, function_only, source_line };

  uint64_t return_address;
  Kind kind = Kind::unanswered;
  int line = 0;
  std::array<char, 1024> file{};
  std::array<char, 256> function{};
};

/// Why the agent has called `stop_symbol`, and what `subject` then points to.
enum class Question : uint8_t {
  none,
  report,     // a Report
  call_site,  // a CallSite, which the debugger completes
  note,       // the Items<char> of a sentence for the user
  exit,       // nothing
};

struct Mailbox {
  uint64_t size = sizeof(Mailbox);
  AgentSettings settings;
  TorchLayout torch{};
  AgentCounts counts;
  Question question = Question::none;
  uint64_t subject = 0;
};

/// A report names the innermost Python frame that is in another file than these.
inline bool is_pytorchs_file(std::string_view path) {
  return path.find("-packages/torch/") != std::string_view::npos;
}

/// This is at::getStepCallbacksUnlessEmpty, which libtorch calls before each operator.
inline constexpr const char* torch_callbacks_symbol =
    "_ZN2at27getStepCallbacksUnlessEmptyENS_11RecordScopeE";

inline constexpr const char* agent_file = "libtensorpeek_agent.so";
inline constexpr const char* mailbox_symbol = "tensorpeek_mailbox";
/// This function does nothing. The debugger has a breakpoint on it.
inline constexpr const char* stop_symbol = "tensorpeek_stop";

}  // namespace tensorpeek
