// The result of a command, as data. The text for people and the JSON for scripts are two renderings
// of one record, so they cannot disagree.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tensorpeek {

enum class Rendering : uint8_t { text, json };

/// One value in a record: a scalar, a list, a table or another record.
class Datum {
 public:
  /// Appends either rendering of a value that is too large to hold as data.
  using Writer = std::function<void(std::string& out, Rendering)>;

  /// The text has `none` for this, and the JSON has `null`.
  Datum();
  /// The text has `yes` or `no`.
  Datum(bool truth);
  Datum(std::integral auto integer) : Datum(Kind::literal, std::to_string(integer)) {}
  Datum(std::string text);
  Datum(std::string_view text);
  Datum(const char* text);
  /// The text has `[2, 3]`.
  Datum(const std::vector<int64_t>& integers);
  Datum(double) = delete;  // The caller chooses the digits, and uses `number`.

  Datum(const Datum& other);
  Datum(Datum&& other) noexcept;
  Datum& operator=(const Datum& other);
  Datum& operator=(Datum&& other) noexcept;
  ~Datum();

  /// A number, as it is to be shown. JSON has no NaN, infinity or complex number, so those become
  /// strings.
  static Datum number(std::string digits);
  /// The text has `1.5 KiB`, and the JSON has the exact count.
  static Datum bytes(int64_t count);
  /// In the text, each item has `prefix` before it, and `separator` between it and the next.
  static Datum list(std::vector<Datum> items, std::string_view prefix,
                    std::string_view separator = "");
  /// Each row is a record, whose fields are the cells. The text has them in columns.
  static Datum table(const std::vector<std::string>& headings, std::vector<Datum> rows);
  static Datum written_by(Writer writer);

  /// Gives this value other words in the text. The JSON is unchanged.
  Datum shown_as(std::string text) &&;

  std::string text() const;
  /// The JSON is on one line.
  std::string json() const;

 protected:
  enum class Kind : uint8_t { null, literal, string, record, list, table, writer };
  struct Part;

  explicit Datum(Kind kind, std::string value = {});

  std::vector<Part> parts_;

 private:
  void append_text(std::string& out) const;
  void append_json(std::string& out) const;
  std::string table_as_text() const;

  Kind kind_ = Kind::null;
  std::string value_;
  std::optional<std::string> shown_;
  Writer writer_;
};

/// The text has the words and then the value. The JSON has only the value, under its label.
struct Datum::Part {
  std::string words, label;
  std::optional<Datum> value;
};

/// Labelled values, with the words that go between them in the text. For example,
/// `Record().add("count", 2).words(" of ").add("total", 6)` is `2 of 6` or `{"count":2,"total":6}`.
class Record : public Datum {
 public:
  Record() : Datum(Kind::record) {}

  /// Adds words that only the text has.
  Record& words(std::string text);
  /// Adds a value whose label only the JSON has.
  Record& add(std::string label, Datum value);
  /// Adds a value that only the JSON has.
  Record& hidden(std::string label, Datum value);
  /// Adds the line `label: value`.
  Record& line(const std::string& label, Datum value);
  /// Adds all the parts of another record.
  Record& append(const Record& other);

  bool empty() const { return parts_.empty(); }
};

/// Appends a number's digits, in quotes if JSON has no such number.
void append_json_number(std::string& out, std::string_view digits);

}  // namespace tensorpeek
