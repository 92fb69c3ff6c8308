// The steps of a C++ path. They are taken by reading memory, so they are checked, and none of the
// program's operators runs.
#pragma once

#include "plugin/target/object.h"

namespace tensorpeek {

/// Allows a call only if the text has one.
Result<Object> ask_debugger(const Program& program, std::string_view expression);

/// Writes the object as a cast of its address. That names its type, so there is no such expression
/// if the name means another type in this frame.
std::optional<std::string> cast_of_address(const Object& object);

/// The debugger is asked for the members that have no offset: static ones, bit fields, and those of
/// virtual bases. `path` is the whole expression, which it may be given if `is_plain`.
Result<Object> member_of(const Object& object, std::string_view name, std::string_view path,
                         bool is_plain);

/// Returns the member that C++ would find, if it is at a fixed offset.
std::optional<Field> ordinary_field(const Program& program, const Type& type,
                                    std::string_view name);

/// What `*` gives for a pointer, a smart pointer, an optional or an iterator.
Result<Object> look_inside(const Object& object);

/// Looks into optionals, and into smart pointers to one object that a command can use.
Result<Object> opened(Object object);

Result<Object> address_of(const Object& object);

/// An integer that tensorpeek has made, as a `long`.
Object integer_object(const Program& program, int64_t value);

}  // namespace tensorpeek
