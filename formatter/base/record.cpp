#include "formatter/base/record.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "formatter/base/table.h"

namespace tensorpeek {
namespace {

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// Our numbers are all in JSON's syntax, but for those that end in `nan`, `inf` or `j`.
std::optional<std::string_view> json_literal(std::string_view digits) {
  if (digits == "True" || digits == "False") return digits == "True" ? "true" : "false";
  if (!digits.empty() && std::isdigit(digits.back()) != 0) return digits;
  return std::nullopt;
}

}  // namespace

void append_json_number(std::string& out, std::string_view digits) {
  const auto literal = json_literal(digits);
  out += literal ? *literal : json_string(digits);
}

Datum::Datum() = default;
Datum::Datum(const Datum& other) = default;
Datum::Datum(Datum&& other) noexcept = default;
Datum& Datum::operator=(const Datum& other) = default;
Datum& Datum::operator=(Datum&& other) noexcept = default;
Datum::~Datum() = default;

Datum::Datum(Kind kind, std::string value) : kind_(kind), value_(std::move(value)) {}
Datum::Datum(std::string text) : Datum(Kind::string, std::move(text)) {}
Datum::Datum(std::string_view text) : Datum(std::string(text)) {}
Datum::Datum(const char* text) : Datum(std::string(text)) {}

Datum::Datum(bool truth) : Datum(Kind::literal, truth ? "true" : "false") {
  shown_ = truth ? "yes" : "no";
}

Datum::Datum(const std::vector<int64_t>& integers) : parts_{{"["}}, kind_(Kind::list) {
  for (const int64_t integer : integers)
    parts_.push_back({parts_.size() > 1 ? ", " : "", {}, integer});
  parts_.push_back({"]"});
}

Datum Datum::number(std::string digits) {
  const auto literal = json_literal(digits);
  if (!literal) return digits;
  Datum datum(Kind::literal, std::string(*literal));
  datum.shown_ = std::move(digits);
  return datum;
}

Datum Datum::bytes(int64_t count) { return Datum(count).shown_as(byte_size(count)); }

Datum Datum::list(std::vector<Datum> items, std::string_view prefix, std::string_view separator) {
  Datum datum(Kind::list);
  for (Datum& item : items) {
    std::string words(datum.parts_.empty() ? "" : separator);
    datum.parts_.push_back({words.append(prefix), {}, std::move(item)});
  }
  return datum;
}

Datum Datum::table(const std::vector<std::string>& headings, std::vector<Datum> rows) {
  Datum datum(Kind::table);
  for (const std::string& heading : headings) datum.parts_.push_back({heading});
  for (Datum& row : rows) datum.parts_.push_back({{}, {}, std::move(row)});
  return datum;
}

Datum Datum::written_by(Writer writer) {
  Datum datum(Kind::writer);
  datum.writer_ = std::move(writer);
  return datum;
}

Datum Datum::shown_as(std::string text) && {
  shown_ = std::move(text);
  return std::move(*this);
}

std::string Datum::text() const {
  std::string out;
  append_text(out);
  return out;
}

std::string Datum::json() const {
  std::string out;
  append_json(out);
  return out;
}

void Datum::append_text(std::string& out) const {
  if (shown_) {
    out += *shown_;
  } else if (kind_ == Kind::writer) {
    writer_(out, Rendering::text);
  } else if (kind_ == Kind::table) {
    out += table_as_text();
  } else {
    out += kind_ == Kind::null ? "none" : value_;
    for (const Part& part : parts_) {
      // A record may start with a line, and the text does not start with a line break.
      out.append(part.words, out.empty() && part.words.starts_with('\n') ? 1 : 0);
      if (part.value) part.value->append_text(out);
    }
  }
}

std::string Datum::table_as_text() const {
  Table table(1);
  for (const Part& part : parts_) {
    if (!part.value) {
      table.front().push_back(part.words);
      continue;
    }
    std::vector<std::string>& cells = table.emplace_back();
    for (const Part& cell : part.value->parts_) {
      if (cell.value && cell.value->shown_ != "") cells.push_back(cell.value->text());
    }
  }
  if (table.front().empty()) table.erase(table.begin());
  return table_text(table);
}

void Datum::append_json(std::string& out) const {
  switch (kind_) {
    case Kind::null:
      out += "null";
      return;
    case Kind::literal:
      out += value_;
      return;
    case Kind::string:
      out += json_string(value_);
      return;
    case Kind::writer:
      return writer_(out, Rendering::json);
    default:
      break;
  }
  const bool is_object = kind_ == Kind::record;
  out += is_object ? '{' : '[';
  const size_t start = out.size();
  for (const Part& part : parts_) {
    if (!part.value) continue;
    if (out.size() > start) out += ',';
    if (is_object) out += json_string(part.label) + ':';
    part.value->append_json(out);
  }
  out += is_object ? '}' : ']';
}

Record& Record::words(std::string text) {
  parts_.push_back({std::move(text)});
  return *this;
}

Record& Record::add(std::string label, Datum value) {
  parts_.push_back({{}, std::move(label), std::move(value)});
  return *this;
}

Record& Record::hidden(std::string label, Datum value) {
  return add(std::move(label), std::move(value).shown_as(""));
}

Record& Record::line(const std::string& label, Datum value) {
  parts_.push_back({'\n' + label + ": ", label, std::move(value)});
  return *this;
}

Record& Record::append(const Record& other) {
  parts_.insert(parts_.end(), other.parts_.begin(), other.parts_.end());
  return *this;
}

}  // namespace tensorpeek
