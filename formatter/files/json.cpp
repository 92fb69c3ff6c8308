#include "formatter/files/json.h"

#include <nlohmann/json.hpp>

#include "formatter/files/reader.h"

namespace tensorpeek {
namespace {

/// The handler of nlohmann's SAX parser, which stops when a method returns false.
struct JsonEvents {
  const InputFile& file;
  const JsonVisitor& visit;
  std::vector<std::string> path;
  Result<void> result;

  bool value(const JsonValue& value) { return (result = visit(path, value)).has_value(); }
  bool stop(std::string_view expected, std::string_view found) {
    result = damaged(file, expected, found);
    return false;
  }
  bool enter(JsonValue::Kind kind) {
    constexpr size_t deepest = 64;
    if (path.size() == deepest) return stop("JSON of at most 64 levels", "more");
    if (!value({kind})) return false;
    path.emplace_back();
    return true;
  }

  bool null() { return value({}); }
  bool boolean(bool /*value*/) { return value({}); }
  bool number_integer(int64_t negative) { return value({.number = negative}); }
  bool number_unsigned(uint64_t number) {
    return value({.count = static_cast<int64_t>(number), .number = number});
  }
  bool number_float(double number, const std::string& /*text*/) {
    return value({.number = number});
  }
  bool string(const std::string& text) { return value({.text = text}); }
  bool binary(const nlohmann::json::binary_t& /*bytes*/) { return value({}); }
  bool start_object(size_t /*size*/) { return enter(JsonValue::Kind::object); }
  bool start_array(size_t /*size*/) { return enter(JsonValue::Kind::array); }
  bool key(const std::string& key) {
    path.back() = key;
    return true;
  }
  bool end_object() { return end_array(); }
  bool end_array() {
    path.pop_back();
    return true;
  }
  bool parse_error(size_t offset, const std::string& token, const std::exception& /*error*/) {
    return stop("JSON", fmt::format("{} at byte {} of the JSON", excerpt(token), offset));
  }
};

}  // namespace

Result<void> visit_json(const InputFile& file, const JsonVisitor& visit) {
  if (file.size() > longest_json)
    return damaged(file, "at most 100 MB of JSON", fmt::format("{} bytes", file.size()));
  // The parser keeps several copies of a token, and one token may be all of the text.
  TRY(check_room_to_read(file.name(), 12 * file.size()));
  const std::string text = TRY(file.text(0, file.size()));
  JsonEvents events{file, visit};
  nlohmann::json::sax_parse(text, &events);
  return events.result;
}

}  // namespace tensorpeek
