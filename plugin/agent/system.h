// What the agent needs from the operating system.
#pragma once

#include <string>

namespace tensorpeek::agent {

/// Returns true also if the system does not say.
bool is_being_debugged();

/// Returns a symbol of a library that is already loaded, or of the whole program, or null.
void* find_symbol(const char* library, const char* symbol);

template <class Function>
bool resolve(Function*& function, const char* library, const char* symbol) {
  function = reinterpret_cast<Function*>(find_symbol(library, symbol));
  return function != nullptr;
}

}  // namespace tensorpeek::agent
