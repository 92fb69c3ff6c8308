// The agent's line to the debugger.
#pragma once

#include <string>

#include "plugin/operators/mailbox.h"

namespace tensorpeek::agent {

Mailbox& mailbox();

/// Each library's entry point calls this first, when the debugger has written new settings.
void on_attach();

/// Returns false after `off`, after the debugger has detached, and in a forked child. An observer
/// should then remove itself.
bool is_wanted();
/// This is quicker, as it does not look for the debugger.
bool is_still_wanted();

/// Stops in the debugger, one thread at a time. If no breakpoint is there, this just returns.
void ask(Question question, const void* subject);

/// Shows a sentence to the user, unless it has been shown before.
void note_once(const std::string& sentence);

void count(uint64_t AgentCounts::* counter);

/// Counts an operator whose result cannot be checked, and tells the user of the first for each
/// reason.
void count_unchecked(std::string_view name, std::string_view reason);

/// Returns the one object of a type. It is never destroyed, because a program may still run
/// operators while it exits.
template <class T>
T& lasting() {
  static T& object = *new T();
  return object;
}

}  // namespace tensorpeek::agent
