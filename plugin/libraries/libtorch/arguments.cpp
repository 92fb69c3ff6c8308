// A symbol gives neither the return type nor whether the function is static. So the first
// registers may hold the address of the result, `this`, both or neither. On Arm they may hold only
// `this`. Each possibility is tried, and one is accepted only if no other gives every parameter a
// plausible value, and agrees with the code.
//
// ArrayRef  { const T* data; size_t length; }, passed in two registers
// IListRef  { ArrayRef, if the tag is 0; int tag; }
// Scalar    { int tag; ... }

#include "plugin/libraries/libtorch/arguments.h"

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/libraries/libtorch/tensor_impl.h"
#include "plugin/runtime/calling_convention.h"
#include "plugin/target/type_name.h"

namespace tensorpeek {
namespace {

/// These take one integer register by value. A SymInt is passed by its address.
constexpr auto word_types = std::to_array<std::string_view>(
    {"bool", "char", "signed char", "unsigned char", "short", "unsigned short", "int",
     "unsigned int", "long", "unsigned long", "long long", "unsigned long long", "c10::ScalarType",
     "c10::MemoryFormat", "c10::Layout", "c10::DispatchKeySet", "c10::SymInt",
     "std::optional<c10::ScalarType>"});

class TensorArray : public Type {
 public:
  explicit TensorArray(int64_t length)
      : Type(Kind::array, fmt::format("at::Tensor[{}]", length), 8 * length) {}

 private:
  TypePtr load_target() const override {
    return std::make_shared<Type>(Kind::record, "at::Tensor", 8);
  }
};

struct Parameter {
  std::string_view type;  // without `const` and `&`
  bool is_reference;

  bool is_tensor() const { return type == "at::Tensor" || type == "at::TensorBase"; }
  bool is_optional_tensor() const {
    return type == "std::optional<at::Tensor>" || type == "c10::optional<at::Tensor>";
  }
  bool is_word() const { return !is_reference && std::ranges::count(word_types, type) > 0; }
  bool is_array() const { return !is_reference && family_of(type) == "c10::ArrayRef"; }

  /// Returns the number of integer registers that it takes, if that is known.
  std::optional<size_t> words() const {
    if (is_reference || type.ends_with('*') || is_tensor() || is_optional_tensor() || is_word())
      return 1;
    if (is_array()) return 2;
    if (type == "double" || type == "float") return 0;
    return std::nullopt;
  }
};

Parameter parse_parameter(std::string_view text) {
  text = trim(text);
  const bool is_reference = text.ends_with('&');
  text = trim(text.substr(0, text.find_last_not_of('&') + 1));
  if (text.ends_with(" const")) text.remove_suffix(6);
  return {text, is_reference};
}

struct Signature {
  std::vector<Parameter> parameters;
  size_t fewest_hidden = 0, most_hidden = 2;
};

/// A clone that the compiler has made, whose parameters may differ, has a suffix and so gives none.
Signature parse_signature(std::string_view name) {
  Signature signature;
  if (name.ends_with("@plt")) name.remove_suffix(4);
  if (name.ends_with(") const")) {
    name.remove_suffix(6);
    signature.fewest_hidden = 1;
  }
  if (!name.ends_with(')')) return {};
  size_t end = name.size() - 1;
  int depth = 0;
  for (size_t at = end; at-- > 0;) {
    depth += int{name[at] == '>' || name[at] == ')'} - int{name[at] == '<' || name[at] == '('};
    if (depth > 0 || (depth == 0 && name[at] != ',')) continue;
    signature.parameters.insert(signature.parameters.begin(),
                                parse_parameter(name.substr(at + 1, end - at - 1)));
    end = at;
    if (depth < 0) break;
  }
  const std::string_view function = name.substr(0, end);
  const std::string_view scope = function.substr(0, function.rfind(':') + 1);
  if (scope.empty() || scope == "at::" || scope == "at::native::" ||
      scope.starts_with("at::_ops::"))
    signature.most_hidden = 1;
  return signature;
}

Result<void> check_tensor_at(const Program& program, Address tensor) {
  const auto impl = TRY(program.read<Address>(tensor));
  if (impl != TRY(torch_layout(program)).undefined) TRY(load_torch_impl(program, impl));
  return {};
}

Result<std::optional<Object>> tensor_array_at(const Program& program, Address first,
                                              uint64_t length) {
  constexpr uint64_t most_checked = 16;
  for (uint64_t i = 0; i < std::min(length, most_checked); ++i)
    TRY(check_tensor_at(program, first + (8 * i)));
  if (length == 0) return std::nullopt;
  return Object(program,
                {std::make_shared<TensorArray>(length), first, nullptr, Value::Origin::checked});
}

/// Fails if the words cannot be such an argument. It returns nullopt if that holds no tensor.
Result<std::optional<Object>> argument_in(const Program& program, const Parameter& parameter,
                                          std::array<uint64_t, 2> words) {
  constexpr uint64_t longest_array = 1 << 24;
  constexpr uint32_t most_scalar_tags = 16;
  constexpr uint32_t last_list_tag = 2;
  const auto impossible = fail("not such an argument");
  const bool is_list = parameter.is_reference && parameter.type == "c10::IListRef<at::Tensor>";
  const uint32_t list_tag = is_list ? TRY(program.read<uint32_t>(words[0] + 16)) : 0;
  if (list_tag > last_list_tag) return impossible;
  if (list_tag != 0) return std::nullopt;
  if (is_list) words = TRY(program.read<std::array<uint64_t, 2>>(words[0]));
  if (is_list || parameter.is_array()) {
    if (words[1] > longest_array || (words[1] > 0 && !program.read<char>(words[0])))
      return impossible;
    if (!parameter.type.ends_with("<at::Tensor>")) return std::nullopt;
    return tensor_array_at(program, words[0], words[1]);
  }
  if (parameter.is_optional_tensor()) {
    const bool flag_first = parameter.type.starts_with("c10::");
    const auto is_engaged = TRY(program.read<uint8_t>(words[0] + (flag_first ? 0 : 8)));
    if (is_engaged > 1) return impossible;
    if (is_engaged == 1) TRY(check_tensor_at(program, words[0] + (flag_first ? 8 : 0)));
  } else if (parameter.is_tensor()) {
    TRY(check_tensor_at(program, words[0]));
  } else {
    const uint32_t start = parameter.is_reference ? TRY(program.read<uint32_t>(words[0])) : 0;
    if (parameter.type == "c10::Scalar" && start >= most_scalar_tags) return impossible;
    return std::nullopt;
  }
  return Object(program, {type_named(std::string(parameter.type)), words[0], nullptr,
                          Value::Origin::checked});
}

/// The `hidden` arguments take the first registers. A parameter of a type that is not known
/// ends the search, as the places of the later ones depend on it.
Result<std::vector<TensorArgument>> match_arguments(const Program& program,
                                                    const std::vector<Parameter>& parameters,
                                                    const FunctionEntryState& entry,
                                                    size_t hidden) {
  constexpr int real_registers = 8;
  auto registers = std::span(entry.registers).subspan(hidden);
  Address stack = entry.stack_arguments;
  std::vector<TensorArgument> found;
  int reals = 0;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const auto count = parameters[i].words();
    if (!count || (*count == 0 && ++reals > real_registers)) return found;
    std::array<uint64_t, 2> words{};
    if (*count <= registers.size()) {
      const auto taken = registers.first(*count);
      registers = registers.subspan(*count);
      // A register that has been overwritten may have held anything, so it rules nothing out.
      if (std::ranges::any_of(taken, [](const auto& word) { return !word; })) continue;
      std::ranges::transform(taken, words.begin(), [](const auto& word) { return *word; });
    } else {
      words = TRY(program.read<std::array<uint64_t, 2>>(stack));
      stack += 8 * *count;
      if (entry.is_arm) registers = {};
      // Apple's convention packs small values on the stack, so the later places are not known.
      if (parameters[i].is_word() && program.has_library("libSystem.")) return found;
    }
    if (const auto object = TRY(argument_in(program, parameters[i], words)))
      found.push_back({fmt::format("arg{}", i), *object});
  }
  if (entry.registers.size() - registers.size() < entry.registers_in_use)
    return fail("the code reads a register that this leaves unused");
  return found;
}

}  // namespace

Result<std::vector<TensorArgument>> tensor_arguments(const Program& program) {
  const std::vector<TensorArgument> none;
  const auto frame = program.frames().frame();
  if (!frame || !frame->declarations().empty()) return none;
  const std::string function = program.symbols().symbol_at(frame->point().pc).name;
  const Signature signature = parse_signature(function);
  const auto names_tensor = [](const Parameter& one) {
    return one.type.find("at::Tensor") != npos;
  };
  if (std::ranges::none_of(signature.parameters, names_tensor)) return none;
  const auto entry = state_on_entry(program, *frame, function);
  if (!entry) return none;

  std::vector<std::vector<TensorArgument>> matches;
  const size_t most_hidden =
      std::max(signature.most_hidden - (entry->is_arm ? 1 : 0), signature.fewest_hidden);
  for (size_t hidden = signature.fewest_hidden; hidden <= most_hidden; ++hidden) {
    if (auto match = match_arguments(program, signature.parameters, *entry, hidden))
      matches.push_back(*std::move(match));
  }
  if (matches.size() == 1) return matches[0];
  if (!matches.empty() &&
      std::ranges::all_of(matches, [](const auto& match) { return match.empty(); }))
    return none;
  return fail(
      "the registers fit the function's parameters in {}: try 'tensor print {} --as at::Tensor' "
      "and the like",
      matches.empty() ? "no way" : "more than one way", entry->is_arm ? "$x0" : "$rsi");
}

Result<std::optional<Object>> tensor_argument_named(const Program& program, std::string_view name) {
  if (!name.starts_with("arg") || !parse_integer(name.substr(3))) return std::nullopt;
  for (const TensorArgument& argument : TRY(tensor_arguments(program))) {
    if (argument.name == name) return argument.object;
  }
  return std::nullopt;
}

}  // namespace tensorpeek
