// static const char* GGML_OP_NAME[] = {"NONE", ...};
// const char* ggml_op_name(ggml_op op) { return GGML_OP_NAME[op]; }
//
// The operators UNARY and GLU have a table each, which their first parameter indexes.

#include "plugin/libraries/ggml/operator_names.h"

#include <algorithm>
#include <map>

#include "plugin/libraries/ggml/tables.h"

namespace tensorpeek {
namespace {

constexpr size_t most_operators = 512, longest_operator = 48, lookup_bytes = 40;

struct NameTable {
  std::string_view symbol, function, first_name;
};

constexpr NameTable operator_table{"GGML_OP_NAME", "ggml_op_name", "NONE"};
constexpr NameTable unary_table{"GGML_UNARY_OP_NAME", "ggml_unary_op_name", "ABS"};
constexpr NameTable glu_table{"GGML_GLU_OP_NAME", "ggml_glu_op_name", "REGLU"};

using OperatorNames = std::vector<std::string>;

/// Returns nothing unless the table starts with `first_name`. It ends at whatever is not a name.
OperatorNames read_names(const Program& program, Address table, std::string_view first_name) {
  const auto is_in_name = [](char c) {
    return (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
  };
  OperatorNames names;
  while (names.size() < most_operators) {
    const Address text = program.read<Address>(table + (8 * names.size())).value_or(0);
    std::string name = program.read_string(text, longest_operator).value_or("");
    if (name.empty() || !std::ranges::all_of(name, is_in_name)) break;
    if (names.empty() && name != first_name) break;
    names.push_back(std::move(name));
  }
  return names;
}

OperatorNames find_names(const Program& program, const NameTable& table) {
  const std::vector<Address> candidates = table_candidates(
      program, std::string(table.symbol), std::string(table.function), lookup_bytes);
  OperatorNames found;
  for (const Address candidate : candidates) {
    OperatorNames names = read_names(program, candidate, table.first_name);
    if (names.empty()) continue;
    // With two releases in one process, nothing says which of them made a tensor.
    if (!found.empty() && names != found) return {};
    found = std::move(names);
  }
  return found;
}

std::string name_in(const Program& program, const NameTable& table, int32_t number) {
  struct Known : std::map<const NameTable*, OperatorNames> {};
  auto& known = program.until_library_change().get<Known>();
  if (!known.contains(&table)) known[&table] = find_names(program, table);
  const OperatorNames& names = known[&table];
  return number >= 0 && number < std::ssize(names) ? names[number] : "";
}

}  // namespace

std::string ggml_operator_name(const Program& program, const GgmlNode& node) {
  if (node.op == 0) return std::string(operator_table.first_name);
  const std::string name = name_in(program, operator_table, node.op);
  if (name != "UNARY" && name != "GLU") return name;
  const std::string kind =
      name_in(program, name == "GLU" ? glu_table : unary_table, node.first_parameter);
  return kind.empty() ? name : kind;
}

}  // namespace tensorpeek
