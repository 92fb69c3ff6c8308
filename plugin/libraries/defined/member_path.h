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

/// Returns the object at the end of the path, dereferencing pointers and smart pointers on the way.
Result<Object> follow(Object object, const MemberPath& path);

/// Fails if the debug information shows that a member on the path does not exist.
Result<void> check_members(const Program& program, TypePtr type, const MemberPath& path);

}  // namespace tensorpeek
