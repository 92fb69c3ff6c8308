// Paths such as `impl->shape.dims[0]`. They are followed by reading memory, never by evaluating.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "plugin/target/object.h"

namespace tensorpeek {

/// Names of members, and indices.
using MemberPath = std::vector<std::variant<std::string, int64_t>>;

/// `.` and `->` mean the same.
Result<MemberPath> parse_member_path(std::string_view text);

/// Goes through pointers and smart pointers on the way to a member.
Result<Object> follow(Object object, const MemberPath& path);

/// Whether the members exist, as far as the debug information shows.
Result<void> check_members(const Program& program, TypePtr type, const MemberPath& path);

}  // namespace tensorpeek
