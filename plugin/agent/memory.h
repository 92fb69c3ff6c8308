#pragma once

#include <cstdint>

namespace tensorpeek::agent {

/// Returns a member of one of the program's objects, whose class the agent has no header for.
template <class T>
T& member(const void* object, int64_t offset) {
  return *reinterpret_cast<T*>(const_cast<char*>(static_cast<const char*>(object)) + offset);
}

}  // namespace tensorpeek::agent
