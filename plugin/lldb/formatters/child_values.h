// Makes the LLDB values that stand for the children of a tensor, and gives their text.
#pragma once

#include <lldb/API/SBValue.h>

#include "plugin/commands/session.h"

namespace tensorpeek {

/// These types exist only in the debugger. A row holds the id of its node. A float is an element in
/// the program's memory, under a name that our summary can match. An edit takes a new value for any
/// other element.
inline constexpr const char *row_type_name = "tensor_row", *float32_type_name = "tensor_float32",
                            *float64_type_name = "tensor_float64", *edit_type_name = "tensor_edit";

/// Returns the id that a row holds, or nothing for any other value.
std::optional<NodeId> node_in(lldb::SBValue& value);

/// The expression of the new value is `path` followed by the child's name. With an empty `path`, a
/// row has no expression, and LLDB gives an element's address as its expression.
lldb::SBValue child_value(const Program& program, lldb::SBValue& parent, const std::string& path,
                          const Child& child);

/// LLDB can itself write only C's numbers. For any other element, this returns a double that an IDE
/// can set. The IDE then asks for its text, which writes the new value to the element.
std::optional<lldb::SBValue> edit_value(const Request& request, lldb::SBValue& parent,
                                        const Child& child);

/// Returns the text of a value that one of the functions above has made.
Result<std::string> child_text(const Request& request, lldb::SBValue& value);

}  // namespace tensorpeek
