#include "plugin/lldb/variables.h"

#include <lldb/API/SBAddress.h>
#include <lldb/API/SBData.h>
#include <lldb/API/SBDeclaration.h>
#include <lldb/API/SBFunction.h>
#include <lldb/API/SBModule.h>
#include <lldb/API/SBSection.h>
#include <lldb/API/SBSymbol.h>
#include <lldb/API/SBTarget.h>
#include <lldb/API/SBThread.h>
#include <lldb/API/SBValueList.h>

#include <algorithm>
#include <ranges>

#include "formatter/base/text.h"
#include "plugin/expressions/syntax.h"
#include "plugin/lldb/lldb_debugger.h"
#include "plugin/lldb/state.h"
#include "plugin/lldb/unwinding.h"
#include "plugin/lldb/values.h"
#include "plugin/target/lifetime/source.h"

namespace tensorpeek {
namespace {

bool is_of_frame(lldb::SBValue& value) {
  const lldb::ValueType kind = value.GetValueType();
  return kind == lldb::eValueTypeVariableLocal || kind == lldb::eValueTypeVariableArgument;
}

/// Returns what `image lookup` says of the variables at the frame's pc. The last answer is cached.
const std::string& variable_listing(lldb::SBValue& variable) {
  static std::pair<uint32_t, Address> known_for;
  static std::string listing;
  lldb::SBTarget target = variable.GetTarget();
  const Frame::Point point = LldbFrames(target, variable.GetFrame()).frame()->point();
  const std::pair now(variable.GetProcess().GetUniqueID(), point.pc - (point.is_caller ? 1 : 0));
  if (std::exchange(known_for, now) == now) return listing;
  return listing = command_output(variable.GetFrame(),
                                  fmt::format("target modules lookup -v -a {:#x}", now.second));
}

/// Returns the operations of the variable's DWARF location, such as `DW_OP_fbreg -24`, which LLDB
/// gives only as text. The result is empty if the variable is ambiguous.
std::vector<std::string_view> location_of(lldb::SBValue& variable) {
  const std::string_view listing = variable_listing(variable);
  const std::string start = fmt::format(", name = \"{}\", ", text_of(variable.GetName()));
  const lldb::SBDeclaration place = variable.GetDeclaration();  // which `this` does not have
  const std::string end =
      place.IsValid() ? fmt::format(", decl = {}:{}", file_of(place), place.GetLine()) : ", decl =";
  std::vector<std::string_view> operations;
  for (size_t at = 0; (at = listing.find(start, at)) != npos; at += start.size()) {
    const std::string_view line = listing.substr(at, listing.find('\n', at) - at);
    const size_t first = line.find("DW_OP_");
    const size_t last = line.find(end);
    // A column may follow the line.
    if (first == npos || last == npos ||
        line.find_first_of("0123456789", last + end.size()) == last + end.size())
      continue;
    if (!operations.empty()) return {};
    operations = split_unnested(line.substr(first, last - first), ",");
  }
  return operations;
}

/// Whether the source gives each bound of the array as a constant. Returns nothing if the source
/// does not show every bound.
std::optional<bool> has_constant_bounds(lldb::SBValue& variable, lldb::SBType array,
                                        const Statement& statement) {
  size_t axes = 0;
  for (; array.IsArrayType(); array = array.GetArrayElementType().GetCanonicalType()) ++axes;
  if (statement.bounds.size() < axes) return std::nullopt;  // a typedef has the others
  return std::ranges::none_of(statement.bounds | std::views::join, [&](const std::string& name) {
    // A macro or an enumerator is no variable.
    lldb::SBValue bound =
        variable.GetFrame().GetValueForVariablePath(name.c_str(), lldb::eNoDynamicValues);
    return bound.IsValid() &&
           (is_of_frame(bound) || !text_of(bound.GetTypeName()).starts_with("const "));
  });
}

/// Whether LLDB may have used a variable of the frame to find the value.
bool depends_on_frame(lldb::SBValue& value, std::string_view path) {
  if (value.GetValueType() != lldb::eValueTypeConstResult) return is_of_frame(value);
  if (path.empty()) return true;
  for (const auto* at = path.begin(); at != path.end();) {
    const auto* end = std::find_if_not(at, path.end(), is_identifier_character);
    lldb::SBValue named = frame_of(value).GetValueForVariablePath(std::string(at, end).c_str(),
                                                                  lldb::eNoDynamicValues);
    if (is_of_frame(named)) return true;
    at = std::find_if(end, path.end(), is_identifier_character);
  }
  return false;
}

/// Finds a variable of the innermost frame from the frame's true end, or returns an invalid value.
lldb::SBValue relocated_variable(lldb::SBValue& variable) {
  constexpr std::string_view in_frame = "DW_OP_fbreg ";
  const auto operations = location_of(variable);
  const auto is_in_frame = [&](std::string_view one) { return one.find(in_frame) != npos; };
  if (operations.empty()) return {};
  if (std::ranges::none_of(operations, is_in_frame)) return variable;
  const bool is_indirect = operations.size() == 2 && operations[1] == "DW_OP_deref";
  if (!operations[0].starts_with(in_frame) || (operations.size() > 1 && !is_indirect)) return {};

  const int64_t offset = parse_integer(operations[0].substr(in_frame.size())).value_or(0);
  const auto address_from = [&](Address end) {
    lldb::SBError error;
    return is_indirect ? variable.GetProcess().ReadPointerFromMemory(end + offset, error)
                       : end + offset;
  };
  // LLDB does not say what the offset is from. It could also be the stack pointer, unless negative.
  const lldb::SBFrame frame = variable.GetFrame();
  if (offset >= 0 || address_from(frame.GetCFA()) != variable.GetLoadAddress()) return {};
  return raw_value(variable.CreateValueFromAddress(
      variable.GetName(), address_from(true_frame_end(frame)), variable.GetType()));
}

/// LLDB does not say which compiler made a function. An ELF file lists all that had a part in it.
bool may_have_clang_code(lldb::SBModule module) {
  lldb::SBData data = module.FindSection(".comment").GetSectionData();
  std::string compilers(data.GetByteSize(), '\0');
  lldb::SBError error;
  if (!compilers.empty()) data.ReadRawData(error, 0, compilers.data(), compilers.size());
  return compilers.find("GCC") == npos || compilers.find("clang") != npos;
}

}  // namespace

lldb::SBValue root_variable(lldb::SBValue& value, std::string_view path) {
  if (value.GetDeclaration().IsValid()) return is_of_frame(value) ? value : lldb::SBValue();
  if (path.empty() && !is_of_frame(value)) return {};
  const std::string own_path = path.empty() ? expression_path(value) : std::string(path);
  const std::string name(root_name(own_path));
  if (name.empty() || !std::ranges::all_of(name, is_identifier_character)) return {};
  lldb::SBValue variable = frame_of(value).FindVariable(name.c_str(), lldb::eNoDynamicValues);
  return is_of_frame(variable) ? variable : lldb::SBValue();
}

Declaration declaration_of(lldb::SBValue& variable) {
  const lldb::SBDeclaration place = variable.GetDeclaration();
  Declaration declaration{std::string(text_of(variable.GetName())), Declaration::Kind::local,
                          path_of(place.GetFileSpec()), static_cast<int>(place.GetLine())};
  if (variable.GetValueType() == lldb::eValueTypeVariableArgument)
    declaration.kind = Declaration::Kind::argument;
  if (!is_of_frame(variable)) declaration.kind = Declaration::Kind::static_local;
  return declaration;
}

Place place_of_variable(lldb::SBValue& variable) {
  Place place{.may_be_from_clang = may_have_clang_code(variable.GetFrame().GetModule())};
  for (const std::string_view one : location_of(variable)) place.operations.append(one) += '\n';
  return place;
}

bool is_misplaced(lldb::SBValue& variable) {
  const lldb::SBFrame frame = variable.GetFrame();
  if (frame.GetFunction().GetStartAddress() == frame.GetSymbol().GetStartAddress() ||
      !text_of(variable.GetLocation()).starts_with("0x")) {
    return false;
  }
  // The wrong unwind rules also fail to find the caller.
  lldb::SBFrame caller = frame;
  while (caller.IsInlined()) caller = frame.GetThread().GetFrameAtIndex(caller.GetFrameID() + 1);
  return !frame.GetThread().GetFrameAtIndex(caller.GetFrameID() + 1).GetModule().IsValid();
}

lldb::SBValue relocated(lldb::SBValue& value, std::string_view path) {
  const lldb::SBFrame frame = frame_of(value);
  if (!is_unwound_wrongly(frame) || !depends_on_frame(value, path)) return value;
  if (LldbFrames(value.GetTarget(), frame).frame()->point().is_caller) return {};
  if (value.GetDeclaration().IsValid()) return relocated_variable(value);

  // LLDB's own path also has the `this->` that the user may have left out.
  const std::string own_path = is_of_frame(value) ? expression_path(value) : std::string(path);
  const std::string steps = own_path.starts_with('*') ? own_path.substr(1) + "[0]" : own_path;
  lldb::SBValue root = root_variable(value, steps);
  if (!root.IsValid() || !steps.starts_with(text_of(root.GetName()))) return {};
  lldb::SBValue found = relocated_variable(root);
  const std::string rest = steps.substr(text_of(root.GetName()).size());
  if (!rest.empty()) found = found.GetValueForExpressionPath(rest.c_str());
  // A path has rules of its own, so it may lead elsewhere than the expression did.
  const auto type_name = [](lldb::SBValue& one) {
    return text_of(raw_value(one).GetType().GetCanonicalType().GetUnqualifiedType().GetName());
  };
  return type_name(found) == type_name(value) ? raw_value(found) : lldb::SBValue();
}

bool has_all_pieces(lldb::SBValue& variable) {
  const auto operations = location_of(variable);
  constexpr std::string_view piece = "DW_OP_piece ";
  constexpr std::string_view load = "DW_OP_deref_size ";
  int64_t bytes = 0;
  bool is_described = false;  // a piece with no operation before it is missing
  for (const std::string_view operation : operations) {
    const bool is_piece = operation.starts_with(piece);
    if ((is_piece && !is_described) || operation.starts_with("DW_OP_bit_piece")) return false;
    // Clang writes this for a vector register's spill, and LLDB 14 answers it with zeros.
    if (operation.starts_with(load) && parse_integer(operation.substr(load.size())) > 8)
      return false;
    if (is_piece) bytes += parse_integer(operation.substr(piece.size())).value_or(0);
    is_described = !is_piece;
  }
  return !operations.empty() &&
         (bytes == 0 || bytes >= static_cast<int64_t>(variable.GetByteSize()));
}

bool has_true_bounds(lldb::SBValue& variable) {
  lldb::SBType type = variable.GetType().GetCanonicalType();
  const bool is_array = type.IsArrayType();
  while (type.IsPointerType() || type.IsReferenceType())
    type = type.IsPointerType() ? type.GetPointeeType() : type.GetDereferencedType();
  if (!type.IsArrayType()) return true;

  const auto statement = statement_of(declaration_of(variable),
                                      path_of(variable.GetFrame().GetModule().GetFileSpec()));
  const auto is_constant =
      statement ? has_constant_bounds(variable, type, *statement) : std::optional(false);
  if (is_constant == true) return true;
  if (is_array) {
    // A variable-length array is reached through a pointer, so it has no offset in the frame.
    const auto location = location_of(variable);
    return variable.GetLoadAddress() == LLDB_INVALID_ADDRESS ||
           (location.size() == 1 && location[0].starts_with("DW_OP_fbreg"));
  }
  if (is_constant) return false;
  // Its type is a typedef or `auto`, and can have come only from an array of this frame.
  const lldb::SBValueList locals =
      variable.GetFrame().GetVariables(false, true, false, true, lldb::eNoDynamicValues);
  for (uint32_t i = 0; i < locals.GetSize(); ++i) {
    lldb::SBValue local = locals.GetValueAtIndex(i);
    lldb::SBType rows = local.GetType().GetCanonicalType();
    while (rows.IsArrayType() && rows != type) rows = rows.GetArrayElementType();
    if (rows.IsArrayType() && !has_true_bounds(local)) return false;
  }
  return true;
}

}  // namespace tensorpeek
