#include "formatter/trace/line.h"

#include <bit>
#include <charconv>
#include <cmath>

namespace tensorpeek {
namespace {

/// Returns the length of the UTF-8 sequence of several bytes that starts the text, or 0.
size_t multibyte_length(std::string_view text) {
  const auto byte = [&](size_t i) { return static_cast<uint8_t>(text[i]); };
  const size_t length = std::countl_one(byte(0));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  uint32_t code = byte(0) & (0x7fU >> length);
  for (size_t i = 1; i < length; ++i) {
    if (byte(i) >> 6 != 2) return 0;
    code = code << 6 | (byte(i) & 0x3fU);
  }
  constexpr std::array<uint32_t, 3> lowest = {0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code < 0xe000;
  return code >= lowest[length - 2] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

void append_json(std::string& out, std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  out += '"';
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<uint8_t>(text[i]);
    if (byte < 0x20 || byte == 0x7f) {
      out += {'\\', 'u', '0', '0', hex[byte >> 4], hex[byte & 15]};
    } else if (byte < 0x80) {
      if (byte == '"' || byte == '\\') out += '\\';
      out += text[i];
    } else if (const size_t length = multibyte_length(text.substr(i)); length > 0) {
      out += text.substr(i, length);
      i += length - 1;
    } else {
      out += "\\ufffd";
    }
  }
  out += '"';
}

/// A double gets the fewest digits that read back exactly. JSON has no NaN or infinity.
template <class T>
  requires std::is_arithmetic_v<T>
void append_json(std::string& out, T number) {
  std::array<char, 32> digits{};
  if (std::isfinite(number)) {
    out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  } else {
    out += "null";
  }
}

void append_json(std::string& out, const TracedTensor& tensor);
void append_json(std::string& out, const Remainder& remainder);

template <class T>
void append_json(std::string& out, std::span<const T> items) {
  out += '[';
  for (const T& item : items) {
    if (&item != items.data()) out += ',';
    append_json(out, item);
  }
  out += ']';
}

/// The first member of an object opens it.
void append_member(std::string& out, char before, std::string_view key, const auto& value) {
  out += {before, '"'};
  out += key;
  out += {'"', ':'};
  append_json(out, value);
}

void append_json(std::string& out, const Remainder& remainder) {
  append_member(out, '{', "left_out", remainder.left_out);
  append_member(out, ',', "norm", remainder.norm);
  append_member(out, ',', "sketch", std::span<const double>(remainder.sketch));
  out += '}';
}

void append_json(std::string& out, const TracedTensor& tensor) {
  append_member(out, '{', "dtype", tensor.dtype);
  append_member(out, ',', "shape", std::span(tensor.shape));
  if (tensor.storage != 0) append_member(out, ',', "storage", tensor.storage);
  if (tensor.part != 0) append_member(out, ',', "part", tensor.part);
  if (tensor.is_in_place) out += R"(,"in_place":1)";
  if (const auto& figures = tensor.figures) {
    if (figures->nans + figures->infinities > 0) {
      append_member(out, ',', "nan", figures->nans);
      append_member(out, ',', "inf", figures->infinities);
      append_member(out, ',', "nonfinite_hash", figures->nonfinite_hash);
    }
    append_member(out, ',', "min", figures->min);
    append_member(out, ',', "max", figures->max);
    append_member(out, ',', "mean", figures->mean);
    append_member(out, ',', "norm", figures->norm);
    append_member(out, ',', "sketch", std::span<const double>(figures->sketch));
    if (!figures->remainders.empty())
      append_member(out, ',', "remainders", std::span(figures->remainders));
  }
  out += '}';
}

}  // namespace

std::string trace_header() {
  std::string out;
  append_member(out, '{', "format", trace_format);
  append_member(out, ',', "version", trace_version);
  out += "}\n";
  return out;
}

std::string trace_line(const TracedOperator& traced) {
  std::string out;
  out.reserve(1000);
  append_member(out, '{', "op", traced.name);
  if (!traced.node.empty()) append_member(out, ',', "node", traced.node);
  if (!traced.file.empty()) {
    append_member(out, ',', "file", traced.file);
    append_member(out, ',', "line", traced.line);
  }
  if (traced.is_view) out += R"(,"view":1)";
  append_member(out, ',', "thread", traced.thread);
  append_member(out, ',', "inputs", std::span(traced.inputs));
  append_member(out, ',', "outputs", std::span(traced.outputs));
  out += "}\n";
  return out;
}

}  // namespace tensorpeek
