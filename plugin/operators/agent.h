// Finds the agent, and reads and writes its mailbox.
#pragma once

#include "plugin/operators/mailbox.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// A library whose operators the agent can observe.
struct ObservedLibrary {
  std::string_view name;
  /// The library calls one of these functions before it runs an operator. A thread holds none of
  /// the library's locks there, so that is where the agent is loaded.
  std::vector<std::string_view> first_symbols;
  /// The agent's function that starts to observe it. That returns null, or why it has failed.
  const char* entry_symbol;
  /// Puts in the mailbox what the agent must know of the library. This may be null.
  Result<void> (*prepare)(const Program&, Address mailbox);
  Result<Descriptor> (*read_tensor)(const Program&, Address object);
  /// If this is the first of those functions to be called, the graph that it runs is missed.
  std::string_view late_symbol;
  /// Once this file is loaded, the program may be in the middle of a graph, which is also missed.
  std::string_view graph_file;
};

std::span<const ObservedLibrary> observed_libraries();

/// Returns nothing if the program has no agent.
std::optional<Address> find_mailbox(const Program& program);

Result<std::string> agent_path();

template <class T>
Result<void> write_value(const Program& program, Address address, const T& value) {
  if (program.memory().write(address, std::as_bytes(std::span(&value, 1)))) return {};
  return fail("the program's memory at {:#x} cannot be written: if it is running, interrupt it",
              address);
}

template <class T>
Result<std::vector<T>> read_items(const Program& program, const Items<T>& items) {
  constexpr size_t most_bytes = size_t{16} << 20;
  if (items.count > most_bytes / sizeof(T)) return fail("the agent's memory has been overwritten");
  std::vector<T> values(items.count);
  if (!values.empty()) TRY(program.read(items.address, std::as_writable_bytes(std::span(values))));
  return values;
}

/// The text is not yet safe to show.
Result<std::string> read_text(const Program& program, const Items<char>& text);

}  // namespace tensorpeek
