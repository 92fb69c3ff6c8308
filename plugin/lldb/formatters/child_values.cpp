#include "plugin/lldb/formatters/child_values.h"

#include <lldb/API/SBData.h>
#include <lldb/API/SBDebugger.h>
#include <lldb/API/SBError.h>
#include <lldb/API/SBExpressionOptions.h>
#include <lldb/API/SBTarget.h>

#include <bit>
#include <map>

#include "plugin/commands/c_types.h"
#include "plugin/lldb/api.h"

namespace tensorpeek {
namespace {

struct ChildTypes : std::map<std::string_view, lldb::SBType> {};

// Only an expression can declare a type. In the real target, LLDB would map memory in the program
// to evaluate it.
lldb::SBType declare_type(lldb::SBTarget target, std::string_view name) {
  lldb::SBExpressionOptions options;
  options.SetAllowJIT(false);
  options.SetSuppressPersistentResult(true);
  options.SetLanguage(lldb::eLanguageTypeC_plus_plus);
  const std::string source = name == row_type_name
                                 ? fmt::format("struct {0} {{ unsigned long id; }}; ({0}*)0", name)
                                 : fmt::format("typedef {1} {0}; ({0}*)0", name,
                                               name == float32_type_name ? "float" : "double");
  return target.EvaluateExpression(source.c_str(), options).GetType().GetPointeeType();
}

lldb::SBType child_type(const Program& program, lldb::SBValue& parent, std::string_view name) {
  lldb::SBType& type = program.until_exit().get<ChildTypes>()[name];
  if (!type.IsValid()) {
    type = name.starts_with("tensor_")
               ? declare_type(parent.GetTarget().GetDebugger().GetDummyTarget(), name)
               : parent.GetTarget().FindFirstType(std::string(name).c_str());
  }
  return type;
}

/// Returns the type in which LLDB can show and write the element by itself, or an empty string. It
/// would show an 8-bit integer as a character.
std::string_view native_type_of(const Child& child) {
  if (!child.address || child.dtype->block_bytes == 1) return "";
  if (child.dtype->name == "float32") return float32_type_name;
  return child.dtype->name == "float64" ? float64_type_name : c_type_of(*child.dtype);
}

lldb::SBValue value_of_word(lldb::SBValue& parent, const std::string& name, uint64_t word,
                            const lldb::SBType& type) {
  const auto data =
      lldb::SBData::CreateDataFromUInt64Array(lldb::eByteOrderLittle, sizeof word, &word, 1);
  lldb::SBValue value = parent.CreateValueFromData(name.c_str(), data, type);
  value.SetPreferSyntheticValue(false);
  return value;
}

Result<uint64_t> word_in(lldb::SBValue& value) {
  lldb::SBData data = value.GetData();
  lldb::SBError error;
  uint64_t word = 0;
  data.ReadRawData(error, 0, &word, std::min(data.GetByteSize(), sizeof word));
  if (error.Fail() || data.GetByteSize() == 0) return fail("it cannot be read");
  return word;
}

struct Edit {
  NodeId element;
  uint64_t bits;  // what the value held when it was last shown
};
struct Edits : std::map<lldb::user_id_t, Edit> {};

Result<std::string> apply_edit(const Request& request, lldb::SBValue& value, uint64_t bits) {
  Edits& edits = request.program.until_next_stop().get<Edits>();
  const auto found = edits.find(value.GetID());
  if (found == edits.end()) return fail("the program has run since this element was listed");
  if (std::exchange(found->second.bits, bits) != bits) {
    request.session.memory_revision += 1;
    TRY(set_element(request.program, found->second.element, std::bit_cast<double>(bits)));
  }
  return request.node_text(found->second.element);
}

}  // namespace

std::optional<NodeId> node_in(lldb::SBValue& value) {
  if (text_of(value.GetTypeName()) != row_type_name) return std::nullopt;
  return word_in(value).value_or(0);
}

// LLDB makes a value's expression by joining the names of its ancestors, with nothing after one
// that is a number or has no name. So the child gets a parent that is a number, and is named
// `path`.
lldb::SBValue child_value(const Program& program, lldb::SBValue& parent, const std::string& path,
                          const Child& child) {
  const std::string_view native = native_type_of(child);
  lldb::SBType word = child_type(program, parent, "unsigned long");
  const lldb::SBType type = child_type(program, parent, native.empty() ? row_type_name : native);
  lldb::SBValue named = native.empty()
                            ? value_of_word(parent, path, child.node, word)
                            : value_of_word(parent, "", *child.address, word.GetPointerType())
                                  .CreateChildAtOffset(path.c_str(), 0, type);
  lldb::SBValue value = named.CreateChildAtOffset(child.name.c_str(), 0, type);
  if (path.empty()) {
    value.GetName();  // LLDB applies the name on first use, to the raw or the synthetic value.
    value.SetPreferSyntheticValue(true);
    value.SetSyntheticChildrenGenerated(true);
  }
  value.SetPreferSyntheticValue(false);  // or `v t[1][2]` cannot index the row
  return value;
}

std::optional<lldb::SBValue> edit_value(const Request& request, lldb::SBValue& parent,
                                        const Child& child) {
  if (child.dtype == nullptr || !native_type_of(child).empty()) return std::nullopt;
  // This is a NaN that no text parses to, so that any value that is set differs from it.
  constexpr uint64_t unset = ~uint64_t{0};
  lldb::SBValue value =
      value_of_word(parent, child.name, unset, child_type(request.program, parent, edit_type_name));
  request.program.until_next_stop().get<Edits>()[value.GetID()] = {child.node, unset};
  return value;
}

Result<std::string> child_text(const Request& request, lldb::SBValue& value) {
  const std::string_view type = text_of(value.GetTypeName());
  const uint64_t word = TRY(word_in(value));
  if (type == row_type_name) return request.node_text(word);
  if (type == edit_type_name) return apply_edit(request, value, word);
  const DType& real = dtype(type == float32_type_name ? "float32" : "float64");
  Element element;
  real.decode(reinterpret_cast<const std::byte*>(&word), 1, &element);
  return element_text(real, element, request.session.options);
}

}  // namespace tensorpeek
