// Reads the members and elements of a value in the debugged program.
#pragma once

#include <string_view>

#include "plugin/target/program.h"

namespace tensorpeek {

/// Pairs a value with its program, so that its members can be read. Errors name the type at fault.
class Object {
 public:
  Object(const Program& program, Value value) : program_(program), value_(std::move(value)) {}

  const Program& program() const { return program_; }
  const Value& value() const { return value_; }
  const Type& type() const { return *value_.type; }

  /// Follows a path such as `m_storage.m_data`, through base classes and references.
  Result<Object> member(std::string_view path) const;
  /// Returns the subobject at `offset`, viewed as `type`.
  Object part(int64_t offset, TypePtr type) const;
  /// Returns the target of a pointer or a reference.
  Result<Object> dereference() const;
  /// Returns an element of an array, or indexes a pointer. The index is not bounds-checked.
  Result<Object> element(int64_t index) const;

  /// Fails if the object is optimised out, not yet constructed or destroyed. Otherwise returns it
  /// marked as checked, so that its parts are not checked again.
  Result<Object> alive() const;

  /// Fails for a value that exists only in the debugger, and not in the program's memory.
  Result<Address> address() const;

  /// Reads an integer, an enumeration, a bool or a pointer.
  Result<int64_t> integer() const;
  Result<int64_t> integer(std::string_view path) const { return TRY(member(path)).integer(); }

  Result<void> read(int64_t offset, std::span<std::byte> into) const;

  template <class T>
  Result<T> read(int64_t offset = 0) const {
    T value{};
    TRY(read(offset, std::as_writable_bytes(std::span(&value, 1))));
    return value;
  }

 private:
  Program program_;
  Value value_;
};

/// Returns the error for a value that the debugger saved earlier, without the elements it points
/// to.
Failure elements_not_kept();

/// Makes a value, held in the debugger, from the bits of a number or pointer.
Value scalar_value(TypePtr type, uint64_t bits);

/// Returns the names of the data members, with those of base classes first.
std::vector<std::string> member_names(const Type& type);

}  // namespace tensorpeek
