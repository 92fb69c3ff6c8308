#pragma once

#include <string_view>

#include "plugin/target/program.h"

namespace tensorpeek {

/// A value of the program, with the means to walk its members. Errors name the type at fault.
class Object {
 public:
  Object(const Program& program, Value value) : program_(program), value_(std::move(value)) {}

  const Program& program() const { return program_; }
  const Value& value() const { return value_; }
  const Type& type() const { return *value_.type; }

  /// Follows a path such as `m_storage.m_data`, through base classes and references.
  Result<Object> member(std::string_view path) const;
  /// The part of this object at `offset`, as `type`.
  Object part(int64_t offset, TypePtr type) const;
  /// What a pointer or reference points to.
  Result<Object> dereference() const;
  /// An element of an array, or of what a pointer points to. Not checked against any bound.
  Result<Object> element(int64_t index) const;

  /// Fails for an object that is optimised out, not constructed yet or destroyed. Otherwise it
  /// gives the same object, whose parts need no check of their own.
  Result<Object> alive() const;

  /// Fails for a value that only the debugger holds.
  Result<Address> address() const;

  /// The value of an integer, enumeration, bool or pointer.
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

/// The error for a value that the debugger has saved, and that only points to its elements.
Failure elements_not_kept();

/// A value that the host holds as a number.
Value scalar_value(TypePtr type, uint64_t bits);

/// The names of the data members, those of base classes first.
std::vector<std::string> member_names(const Type& type);

}  // namespace tensorpeek
