// int          { PyObject; int64_t size_and_sign; uint32_t digits[]; }, with 30 bits to a digit
// list         { PyObject; int64_t size; PyObject** items; }
// dict         { PyObject; int64_t used; ...; keys (at 32); values, or null unless it is split; }
// keys         { header; a hash table of indices; { hash; key; value; } entries[]; }
// OrderedDict  { dict; node* first; }, and node { key; hash; node* next; }

#include "plugin/runtime/cpython/objects.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <unordered_map>

#include "plugin/runtime/cpython/utf8.h"
#include "plugin/runtime/python.h"

namespace tensorpeek {
namespace {

struct KnownStrings : std::unordered_map<Address, std::string> {};

Result<void> check_class(const Python& python, Address object, uint32_t flags,
                         std::string_view expected) {
  const PythonClass& found = *TRY(class_of(python, object));
  if ((found.flags & flags) != 0) return {};
  return fail("expected a Python {}, found a {}", expected, found.name);
}

Result<std::vector<Address>> read_words(const Python& python, Address first, int64_t count) {
  std::vector<Address> words(count);
  TRY(python.program.read(first, std::as_writable_bytes(std::span(words))));
  return words;
}

Result<std::string> read_python_string(const Python& python, Address object) {
  using String = PythonLayout::String;
  constexpr uint64_t longest = 4096;
  const Program& program = python.program;
  const String& layout = python.layout.string;
  TRY(check_class(python, object, PythonClass::is_str, "str"));
  const auto length = TRY(program.read<uint64_t>(object + layout.length));
  const auto state = TRY(program.read<uint8_t>(object + layout.state));
  const size_t width = String::character_bytes(state);
  if (length > longest || width == 0 || width > 4)
    return fail("expected a str of up to {} characters, found {}", longest, length);

  Address data = object + layout.compact_data;
  if (!String::is_compact(state)) {
    data = TRY(program.read<Address>(data));
  } else if (String::is_ascii(state)) {
    data = object + layout.ascii_data;
  }
  Bytes bytes(length * width);
  TRY(program.read(data, bytes));
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += width) {
    uint32_t character = 0;
    std::memcpy(&character, &bytes[at], width);
    append_utf8(text, character);
  }
  return text;
}

struct KeyTable {
  Address entries;
  int64_t count;
  int words_per_entry;  // An entry has no hash if all of the keys are strings.
};

Result<KeyTable> key_table(const Python& python, Address keys) {
  const auto words = TRY(python.program.read<std::array<uint64_t, 5>>(keys));
  if (python.layout.minor == 10) {
    const uint64_t slots = words[1];
    const uint64_t index_bytes = slots <= 0xff ? 1 : slots <= 0xffff ? 2 : 4;
    return KeyTable{keys + 40 + (slots * index_bytes), static_cast<int64_t>(words[4]), 3};
  }
  const uint64_t log2_index_bytes = words[1] >> 8 & 63;
  const bool has_hashes = (words[1] >> 16 & 0xff) == 0;
  return KeyTable{keys + 32 + (uint64_t{1} << log2_index_bytes), static_cast<int64_t>(words[3]),
                  has_hashes ? 3 : 2};
}

/// An OrderedDict keeps its order in a list of its own, which `move_to_end` changes.
Result<PythonEntries> in_own_order(const Python& python, Address dict,
                                   const PythonEntries& entries) {
  std::unordered_map<Address, Address> values;
  for (const auto& [key, value] : entries) values[key] = value;
  PythonEntries ordered;
  for (auto node = TRY(python.program.read<Address>(dict + 48)); node != 0;) {
    const auto [key, hash, next] = TRY(python.program.read<std::array<Address, 3>>(node));
    const auto found = values.extract(key);
    if (!found) break;
    ordered.push_back({key, found.mapped()});
    node = next;
  }
  if (values.empty()) return ordered;
  return fail("the OrderedDict at {:#x} is corrupt, or is being changed", dict);
}

}  // namespace

Result<std::string> python_string(const Python& python, Address object) {
  auto& known = python.program.until_resume().get<KnownStrings>();
  if (const auto found = known.find(object); found != known.end()) return found->second;
  return known[object] = TRY(read_python_string(python, object));
}

Result<int64_t> python_integer(const Python& python, Address object) {
  TRY(check_class(python, object, PythonClass::is_int, "int"));
  // The sign is that of the size until 3.11, and later has the two lowest bits.
  const auto size = TRY(python.program.read<int64_t>(object + python_header_bytes));
  const bool is_tagged = python.layout.minor >= 12;
  const bool is_negative = is_tagged ? (size & 3) == 2 : size < 0;
  const auto bits = static_cast<uint64_t>(size);
  const uint64_t digits = is_tagged ? bits >> 3 : is_negative ? -bits : bits;
  const auto too_large = fail("the Python int does not fit in 64 bits");
  if (digits > 3) return too_large;
  int64_t value = 0;
  for (uint64_t i = digits; i-- > 0;) {
    const int64_t digit = TRY(python.program.read<uint32_t>(object + 24 + (4 * i)));
    if (__builtin_mul_overflow(value, int64_t{1} << 30, &value) ||
        __builtin_add_overflow(value, is_negative ? -digit : digit, &value))
      return too_large;
  }
  return value;
}

Result<PythonSequence> python_sequence(const Python& python, Address object) {
  TRY(check_class(python, object, PythonClass::is_list | PythonClass::is_tuple, "list or tuple"));
  const auto size = TRY(python.program.read<int64_t>(object + python_header_bytes));
  if (size < 0) return fail("corrupt Python list or tuple: its size is {}", size);
  if (TRY(class_of(python, object))->has(PythonClass::is_tuple))
    return PythonSequence{object + python.layout.tuple_items, size};
  return PythonSequence{TRY(python.program.read<Address>(object + 24)), size};
}

Result<std::vector<Address>> PythonSequence::read(const Python& python, int64_t limit) const {
  return read_words(python, items, std::min(size, limit));
}

Result<PythonEntries> split_entries(const Python& python, Address keys, Address values) {
  const auto [first, count, width] = TRY(key_table(python, keys));
  if (count < 0 || count > most_python_items)
    return fail("expected a dict of up to {} entries, found {}", most_python_items, count);
  const std::vector<Address> words = TRY(read_words(python, first, count * width));
  // From 3.13, the values start with a word of sizes and flags.
  const std::vector<Address> own = TRY(
      read_words(python, values + (python.layout.minor >= 13 ? 8 : 0), values != 0 ? count : 0));
  PythonEntries entries;
  for (int64_t i = 0; i < count; ++i) {
    const Address* entry = &words[((i + 1) * width) - 2];
    const Address value = values != 0 ? own[i] : entry[1];
    if (value != 0) entries.push_back({entry[0], value});
  }
  return entries;
}

Result<PythonEntries> dict_entries(const Python& python, Address dict) {
  TRY(check_class(python, dict, PythonClass::is_dict, "dict"));
  const auto [keys, values] = TRY(python.program.read<std::array<Address, 2>>(dict + 32));
  PythonEntries entries = TRY(split_entries(python, keys, values));
  if (!TRY(class_of(python, dict))->is_a("collections.OrderedDict")) return entries;
  return in_own_order(python, dict, entries);
}

Address value_named(const Python& python, const PythonEntries& entries, std::string_view key) {
  const auto found = std::ranges::find_if(
      entries, [&](const PythonEntry& entry) { return python_string(python, entry.key) == key; });
  return found == entries.end() ? 0 : found->value;
}

}  // namespace tensorpeek
