// Parses and follows member paths such as `impl->shape.dims[0]`. Following a path only reads
// memory, and never evaluates an expression in the debugger.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "plugin/target/object.h"

namespace tensorpeek {

/// Each step of a path is a member name or an array index.
using MemberPath = std::vector<std::variant<std::string, int64_t>>;

/// Parses a path, in which `.` and `->` are interchangeable.
Result<MemberPath> parse_member_path(std::string_view text);

/// Removes the longest path from the start of the text. The result is empty if there is none.
MemberPath take_member_path(std::string_view& text);

/// Returns the object at the end of the path, dereferencing pointers and smart pointers on the way.
Result<Object> follow(Object object, const MemberPath& path);

/// Fails if the debug information shows that the path cannot be followed. Otherwise returns the
/// type at its end, or null if that is not known.
Result<TypePtr> check_members(const Program& program, TypePtr type, const MemberPath& path);

/// Returns true for a pointer or a smart pointer.
bool is_any_pointer(const Type& type);

/// Returns what such a pointer, an array or a container holds, or null if that is not known.
TypePtr held_type_of(const Type& type);

}  // namespace tensorpeek
