// Looks up types, symbols and libraries in GDB.

#include "plugin/gdb/gdb_debugger.h"
#include "plugin/gdb/parsing.h"
#include "plugin/gdb/types.h"

namespace tensorpeek {
namespace {

std::vector<Address> parse_info_address(std::string_view text) {
  std::vector<Address> addresses;
  while (skip_past(text, "at ")) {
    skip(text, "address ");
    if (const auto address = take_hex(text)) addresses.push_back(*address);
  }
  return addresses;
}

std::vector<Address> parse_info_functions(std::string_view text) {
  std::vector<Address> addresses;
  for (std::string_view line : split_lines(text)) {
    if (const auto address = take_hex(line)) addresses.push_back(*address);
  }
  return addresses;
}

}  // namespace

TypePtr GdbSymbols::find_type(const std::string& name) {
  return attempt([&] { return to_type(gdb().call("lookup_type", name)); }).value_or(nullptr);
}

std::vector<Address> GdbSymbols::find_symbol(const std::string& name, const std::string& library) {
  // A command that fails returns to the prompt, even from a breakpoint's condition. An expression
  // does not, so it is tried first.
  const std::string pointer = has_text(name, " ") ? "&'" + name + "'" : "&" + name;
  const auto probe = attempt([&] { return gdb().call("parse_and_eval", pointer); });
  if (!probe && has_text(probe.error().message, "No symbol")) return {};

  const auto in_library = [&](std::vector<Address> addresses) {
    std::erase_if(addresses, [&](Address at) { return !is_library(library_at(at), library); });
    return addresses;
  };
  // `info address` is quick, but may find another library's function of the same name.
  const std::string first = output_of("info address " + name);
  std::vector<Address> addresses = in_library(parse_info_address(first));
  if (first.empty() || !addresses.empty()) return addresses;
  return in_library(parse_info_functions(output_of(fmt::format("info functions ^{}$", name))));
}

Symbol GdbSymbols::symbol_at(Address address) {
  // The answer is like `NAME + 16 in section .text`.
  const std::string answer = output_of(fmt::format("info symbol {:#x}", address));
  const size_t end = answer.find(" in section ");
  std::string name = end < answer.find('\n') ? answer.substr(0, end) : "";
  if (const size_t plus = name.rfind(" + ");
      plus != npos && has_only(name.substr(plus + 3), decimal_digits))
    name.resize(plus);
  const std::string path = library_at(address);
  return {name, path.substr(path.rfind('/') + 1)};
}

std::vector<std::string> GdbSymbols::loaded_files() {
  std::vector<std::string> files;
  for (const Py& objfile : gdb().call("objfiles").items())
    files.push_back(name_in(objfile, "username"));
  return files;
}

}  // namespace tensorpeek
