#include "tests/fuzz/recording.h"

#include <algorithm>
#include <fstream>

#include "formatter/base/text.h"
#include "plugin/libraries/defined/definition.h"
#include "tests/fuzz/target.h"

namespace tensorpeek {

extern const Command print_command;

namespace {

/// The format is in record_in_gdb.py.
class Loader {
 public:
  explicit Loader(const std::filesystem::path& path) : file_(path, std::ios::binary) {
    recording_.name = path.filename();
  }

  Recording load() && {
    for (std::string tag; file_ >> tag;) load_entry(tag);
    require(file_.eof(), "a recording is whole");
    return std::move(recording_);
  }

 private:
  uint64_t number() {
    uint64_t value = 0;
    file_ >> value;
    return value;
  }
  std::string text() {
    std::string value(number(), '\0');
    file_.ignore().read(value.data(), std::ssize(value));
    return value;
  }
  Bytes bytes() {
    Bytes value(number());
    file_.ignore().read(reinterpret_cast<char*>(value.data()), std::ssize(value));
    return value;
  }
  std::shared_ptr<FakeType> type() { return types_.at(number()); }

  // What is in braces is evaluated in order, and after the object whose method takes it.
  void load_entry(std::string_view tag) {
    if (tag == "type") {
      types_.emplace_back(
          new FakeType{static_cast<Type::Kind>(number()), text(), static_cast<int64_t>(number())});
    } else if (tag == "field") {
      type()->members.push_back({text(), static_cast<int64_t>(number()), type()});
    } else if (tag == "target") {
      const auto pointer = type();
      pointer->pointee = type();
    } else if (tag == "argument") {
      type()->arguments.insert({number(), type()});
    } else if (tag == "value") {
      Value& value = recording_.values[text()];
      value = {type(), number(), nullptr, static_cast<Value::Origin>(number())};
      if (number() != 0) value.held = std::make_shared<Bytes>(bytes());
    } else if (tag == "named") {
      recording_.types.insert({text(), type()});
    } else if (tag == "symbol") {
      recording_.symbols[text()].push_back(number());
    } else if (tag == "page") {
      recording_.pages.insert({number(), bytes()});
    } else {
      require(tag == "operand", "a recording has only known entries");
      recording_.operands.push_back(text());
    }
  }

  std::ifstream file_;
  std::vector<std::shared_ptr<FakeType>> types_;
  Recording recording_;
};

std::vector<Recording> load_all() {
  const std::filesystem::directory_iterator files(fuzz_directory() / "recordings");
  std::vector<Recording> recordings;
  for (const auto& path : std::set<std::filesystem::path>(begin(files), end(files)))
    recordings.push_back(Loader(path).load());
  return recordings;
}

}  // namespace

const std::vector<Recording>& all_recordings() {
  // Never destroyed: types refer to each other, and would look like leaks.
  static const auto& recordings = *new std::vector(load_all());
  return recordings;
}

Replay::Replay(const Recording& recording) : recording_(recording) {
  static const auto definitions = read_definitions(OWN_TYPES);
  require(definitions.has_value(), "the example definitions load");
  for (const Definition& definition : *definitions)
    session.registry().define(
        {definition.name, std::bind_front(read_defined, std::cref(definition))});
}

Bytes& Replay::page_of(Address address) {
  constexpr Address nearby = 16 * page_size;
  const Address start = address - (address % page_size);
  const auto [copy, is_new] = memory.try_emplace(start);
  if (!is_new) return copy->second;
  const auto& pages = recording_.pages;
  if (pages.contains(start)) {
    copy->second = pages.at(start);
  } else if (filler && pages.lower_bound(start - nearby) != pages.lower_bound(start + nearby)) {
    store(start, std::vector(page_size / sizeof *filler, *filler));
  }
  return copy->second;
}

uint64_t Replay::word(Address address) {
  uint64_t value = 0;
  if (const Bytes& page = page_of(address); !page.empty())
    std::memcpy(&value, &page[address % page_size], sizeof value);
  return value;
}

void Replay::set_word(Address address, uint64_t word) {
  if (Bytes& page = page_of(address); !page.empty())
    std::memcpy(&page[address % page_size], &word, sizeof word);
}

void Replay::unmap_page_of(Address address) { page_of(address).clear(); }

Result<Descriptor> Replay::tensor(std::string_view line) {
  const Arguments arguments = TRY(print_command.parse(line, session.options));
  return resolve_tensor({session, program(), arguments}, arguments.joined());
}

bool Replay::is_slow(std::string_view command, std::string_view line) {
  constexpr int64_t most_elements = 2000;
  if (command != "print" && command != "snapshot") return false;  // Ctrl-C ends the others
  auto arguments = print_command.parse(line, session.options);
  if (!arguments || arguments->words.empty()) return false;
  if (command == "snapshot") arguments->words.pop_back();
  const auto operand = resolve_tensor({session, program(), *arguments}, arguments->joined());
  if (!operand) return false;

  const Shape& shape = operand->layout.shape;
  if (command == "snapshot") return element_count(shape) > most_elements;
  const auto shown = select_edges(shape, arguments->options.for_printing());
  return shown && shown->count() > most_elements;
}

Result<Value> Replay::evaluate(const std::string& expression, bool may_call) {
  if (recording_.values.contains(expression)) return recording_.values.at(expression);
  if (const auto number = parse_integer(expression))
    return scalar_value(std::make_shared<Type>(Type::Kind::signed_integer, "long", 8), *number);
  return FakeDebugger::evaluate(expression, may_call);
}

TypePtr Replay::find_type(const std::string& name) {
  return recording_.types.contains(name) ? recording_.types.at(name) : nullptr;
}

std::vector<Address> Replay::find_symbol(const std::string& name, const std::string& /*library*/) {
  return recording_.symbols.contains(name) ? recording_.symbols.at(name) : std::vector<Address>();
}

bool Replay::read(Address address, std::span<std::byte> into) {
  if (words_read) {
    constexpr size_t line_size = 512, first_elements = 256;
    const bool is_describing = program().line_cache() != nullptr;
    // Without its lines, a reader asks for just the members that it needs.
    if (is_describing && into.size() >= line_size) return false;
    const size_t size = std::min(into.size(), is_describing ? line_size : first_elements);
    for (size_t at = 0; at < size; at += 4) words_read->insert((address + at) / 8 * 8);
  }
  bytes_read += into.size();
  while (!into.empty()) {
    const Bytes& page = page_of(address);
    if (page.empty()) return false;
    const size_t size = std::min(into.size(), page_size - (address % page_size));
    std::memcpy(into.data(), &page[address % page_size], size);
    into = into.subspan(size);
    address += size;
  }
  return true;
}

std::unique_ptr<Frame> Replay::frame() { return std::make_unique<FakeFrame>(recording_.values); }

}  // namespace tensorpeek
