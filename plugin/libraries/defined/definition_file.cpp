// Parses a TOML file into definitions. Keys and keywords are case-insensitive.

// Some malformed files violate assertions in toml++. These macros keep it from aborting on them,
// and from turning the assertions into optimiser assumptions.
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <algorithm>
#include <ranges>

#include "formatter/base/text.h"
#include "formatter/files/file.h"
#include "plugin/libraries/defined/definition.h"
#include "plugin/libraries/defined/type_pattern.h"

namespace tensorpeek {
namespace {

// Files in this format and all older ones must keep their meaning in later releases.
constexpr int64_t newest_format = 2;

std::string location_of(const toml::source_region& source) {
  return fmt::format("{}:{}", source.path ? *source.path : "", source.begin.line);
}

template <class... Args>
tl::unexpected<Error> fail_at(const toml::node& node, fmt::format_string<Args...> format,
                              Args&&... args) {
  return fail("{}: {}", location_of(node.source()),
              printable(fmt::format(format, std::forward<Args>(args)...)));
}

template <class T>
Result<T> at_node(const toml::node& node, Result<T> result) {
  if (!result) return fail_at(node, "{}", result.error().message);
  return result;
}

tl::unexpected<Error> expected(const toml::node& node, std::string_view what) {
  if (const auto text = node.value<std::string>())
    return fail_at(node, "expected {}, found '{}'", what, *text);
  return fail_at(node, "expected {}, found a TOML {}", what,
                 toml::impl::node_type_friendly_names[static_cast<size_t>(node.type())]);
}

/// Wraps a TOML table whose keys have been checked against the allowed ones.
class Table {
 public:
  static Result<Table> of(const toml::node& node, const std::vector<std::string_view>& keys) {
    if (!node.is_table()) return expected(node, "a table");
    Table table(node);
    for (const auto& [key, value] : *node.as_table()) {
      const std::string name = keyword(key.str());
      if (std::ranges::count(keys, name) == 0)
        return fail_at(value, "'{}' is not a key here: expected {}", key.str(), alternatives(keys));
      if (!table.values_.emplace(name, &value).second)
        return fail_at(value, "{} is given twice", name);
    }
    return table;
  }

  const toml::node* find(const std::string& key) const {
    const auto found = values_.find(key);
    return found == values_.end() ? nullptr : found->second;
  }

  Result<const toml::node*> need(const std::string& key) const {
    if (const toml::node* found = find(key)) return found;
    return fail_at(*node_, "expected the key {} in this table, found none", key);
  }

  /// Reads a key that has two allowed values, and returns true for `other`. The default is `usual`.
  Result<bool> is(const std::string& key, std::string_view usual, std::string_view other) const {
    const toml::node* node = find(key);
    if (node == nullptr) return false;
    const std::string word = keyword(node->value_or(""));
    if (word != usual && word != other) return expected(*node, alternatives({usual, other}));
    return word == other;
  }

 private:
  explicit Table(const toml::node& node) : node_(&node) {}

  const toml::node* node_;
  std::map<std::string, const toml::node*> values_;
};

Result<PathSource> to_member(const toml::node& node) {
  if (!node.is_string()) return expected(node, "a path of members, in quotes");
  return PathSource{location_of(node.source()),
                    TRY(at_node(node, parse_member_path(node.value_or(""))))};
}

Result<IntegerSource> to_integer(const toml::node& node) {
  if (!node.is_integer() && !node.is_string())
    return expected(node, "an integer, or a path of members in quotes");
  return IntegerSource{location_of(node.source()),
                       node.is_integer() ? Formula(node.value_or(int64_t{0}))
                                         : TRY(at_node(node, Formula::parse(node.value_or(""))))};
}

Result<IntegerList> to_list(const toml::node& node) {
  if (!node.is_array()) {
    const auto container = to_member(node);
    if (!container && to_integer(node))
      return fail_at(node, "expected a list or the path of one, found one integer: put it in [ ]");
    return IntegerList{TRY(container)};
  }
  IntegerList list;
  for (const toml::node& item : *node.as_array()) list.items.push_back(TRY(to_integer(item)));
  return list;
}

Result<const DType*> to_dtype(const toml::node& node) {
  if (!node.is_string()) return expected(node, "a dtype, in quotes");
  return at_node(node, parse_dtype(node.value_or("")));
}

Result<Device> to_device(const toml::node& node) {
  const Device device = Device::typed(node.value_or(""));
  if (device.kind != Device::Kind::other || device.other_name == "other") return device;
  return expected(node, "cpu, cuda or other");
}

template <class T>
Result<Choice<T>> to_choice(const toml::node& node, Result<T> (*convert)(const toml::node&)) {
  if (!node.is_table()) return Choice<T>{{"", Formula(0)}, {{0, TRY(convert(node))}}};
  const Table table = TRY(Table::of(node, {"member", "values"}));
  Choice<T> choice{TRY(to_integer(*TRY(table.need("member"))))};
  const toml::node& values = *TRY(table.need("values"));
  if (!values.is_table()) return expected(values, "a table such as { 0 = \"...\", 1 = \"...\" }");
  for (const auto& [key, value] : *values.as_table()) {
    const std::string word = keyword(key.str());
    const auto number = word == "true" || word == "false" ? std::optional<int64_t>(word == "true")
                                                          : parse_integer(key.str());
    if (!number)
      return fail_at(value, "expected an integer, true or false as a key, found '{}'", key.str());
    if (!choice.values.emplace(*number, TRY(convert(value))).second)
      return fail_at(value, "{} is given twice", *number);
  }
  if (choice.values.empty()) return fail_at(values, "expected at least one value, found none");
  return choice;
}

Result<std::string> to_name(const toml::node& node) {
  if (auto pattern = parse_type_pattern(node.value_or(""))) return *std::move(pattern);
  return expected(node, "the name of a class, such as demo::Tile or demo::Tile<float, *, 4>");
}

/// Refuses sizes and counts that no object could make right.
Result<void> check_axes(const Definition& definition, const Table& table) {
  const auto rank = definition.rank ? definition.rank->formula.constant() : std::nullopt;
  const IntegerList& shape = definition.shape;
  if (definition.rank && !rank) return {};
  if (!rank && shape.container) return {};
  const int64_t axes = rank.value_or(std::ssize(shape.items));
  TRY(at_node(*table.find(rank ? "rank" : "shape"), check_rank(axes)));
  const auto check_count = [&](const IntegerList& list, const std::string& key) -> Result<void> {
    const int64_t count = std::ssize(list.items);
    if (list.container || count == axes || (rank && count > axes)) return {};
    return fail_at(*table.find(key), "expected as many entries in {} as axes ({}), found {}", key,
                   axes, count);
  };
  TRY(check_count(shape, "shape"));
  if (definition.strides) TRY(check_count(*definition.strides, "strides"));
  for (const IntegerSource& item : shape.items | std::views::take(axes)) {
    if (const int64_t size = item.formula.constant().value_or(0); size < 0)
      return fail("{}: expected a size of 0 or more, found {}", item.location, size);
  }
  return {};
}

Result<Definition> to_definition(const toml::node& node, int64_t format) {
  const Table table =
      TRY(Table::of(node, {"name", "data", "shape", "rank", "strides", "stride_unit", "order",
                           "offset", "offset_unit", "dtype", "device"}));
  const toml::node& name = *TRY(table.need("name"));
  Definition definition{location_of(name.source()), TRY(to_name(name)), format};
  definition.data = TRY(to_member(*TRY(table.need("data"))));
  definition.shape = TRY(to_list(*TRY(table.need("shape"))));
  definition.column_major = TRY(table.is("order", "row_major", "column_major"));
  definition.strides_in_bytes = TRY(table.is("stride_unit", "elements", "bytes"));
  definition.offset_in_bytes = TRY(table.is("offset_unit", "elements", "bytes"));
  if (const auto* value = table.find("strides")) definition.strides = TRY(to_list(*value));
  if (const auto* value = table.find("rank")) definition.rank = TRY(to_integer(*value));
  if (const auto* value = table.find("offset")) definition.offset = TRY(to_integer(*value));
  if (const auto* value = table.find("dtype")) {
    if (const auto position = parse_argument_position(value->value_or(""))) {
      definition.dtype_argument.emplace(location_of(value->source()), *position);
    } else {
      definition.dtype = TRY(to_choice(*value, to_dtype));
    }
  }
  if (const auto* value = table.find("device"))
    definition.device = TRY(to_choice(*value, to_device));
  if (const auto* order = table.find("order"); order != nullptr && definition.strides)
    return fail_at(*order, "expected order or strides, found both: the strides give the order");
  TRY(check_axes(definition, table));
  return definition;
}

/// This must be read first, because a newer format may have keys that this release rejects.
Result<int64_t> format_of(const toml::table& root) {
  for (const auto& [key, value] : root) {
    if (keyword(key.str()) != "format") continue;
    const int64_t format = value.is_integer() ? value.value_or(int64_t{0}) : 0;
    if (format < 1) return fail_at(value, "expected a format number, as in format = 1");
    if (format > newest_format) {
      return fail_at(value, "expected format {} or older, found {}: update tensorpeek",
                     newest_format, format);
    }
    return format;
  }
  return 1;
}

/// Reads the file and replaces each non-ASCII byte with `?`. toml++ 3.3 has undefined behaviour on
/// most non-ASCII characters, and only a comment can need them.
Result<std::string> read_as_ascii(const std::string& name) {
  constexpr int64_t largest_file = 64 << 20;
  const InputFile file = TRY(InputFile::open(name));
  if (file.size() > largest_file)
    return fail("{} has {} bytes: expected TOML of at most {}", name, file.size(), largest_file);
  std::string text(file.size(), '\0');
  TRY(file.read(0, std::as_writable_bytes(std::span(text))));
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  std::ranges::replace_if(text, [](unsigned char byte) { return byte > 0x7f; }, '?');
  return text;
}

}  // namespace

Result<std::vector<Definition>> read_definitions(const std::string& file) {
  const toml::parse_result parsed = toml::parse(TRY(read_as_ascii(file)), file);
  if (!parsed) {
    return fail("{}: expected TOML in UTF-8: {}", location_of(parsed.error().source()),
                printable(parsed.error().description()));
  }
  const int64_t format = TRY(format_of(parsed.table()));
  const toml::node* types = TRY(Table::of(parsed.table(), {"format", "type"})).find("type");
  if (types == nullptr) return fail("{}: expected a [[type]] table, found none", file);
  if (!types->is_array()) return std::vector{TRY(to_definition(*types, format))};

  std::vector<Definition> definitions;
  for (const toml::node& type : *types->as_array()) {
    Definition definition = TRY(to_definition(type, format));
    if (std::ranges::count(definitions, definition.name, &Definition::name) > 0)
      return fail("{}: {} is defined twice", definition.location, definition.name);
    definitions.push_back(std::move(definition));
  }
  return definitions;
}

}  // namespace tensorpeek
