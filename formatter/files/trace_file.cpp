#include "formatter/files/trace_file.h"

#include <algorithm>
#include <climits>
#include <cmath>

#include "formatter/base/table.h"
#include "formatter/base/text.h"
#include "formatter/files/json.h"
#include "formatter/files/reader.h"

namespace tensorpeek {
namespace {

constexpr int64_t largest_trace = int64_t{4} << 30;
constexpr int64_t longest_trace_line = 16 << 20;
constexpr size_t most_traced_tensors = 100'000;

/// Builds an operator from the values of its line. It passes over keys that it does not know, so
/// that a later writer can add some without a new version.
class OperatorParser {
 public:
  explicit OperatorParser(const InputFile& line) : line_(line) {}

  Result<TracedOperator> parse() {
    TRY(visit_json(line_,
                   [&](JsonPath path, const JsonValue& value) { return take(path, value); }));
    TRY(finish_tensor());
    if (traced_.name.empty()) return damaged(line_, "an object with an op", "none");
    return std::move(traced_);
  }

 private:
  /// What is known of the tensor that is being read. A figure is NaN until it is given.
  struct Pending {
    std::vector<TracedTensor>* list;
    TracedTensor tensor;
    std::optional<Shape> shape;
    Figures figures{.min = NAN, .max = NAN, .mean = NAN, .norm = NAN};
    /// These count the numbers in its sketch, and in that of each remainder.
    std::optional<size_t> buckets;
    std::vector<size_t> remainder_buckets;
  };

  template <class T>
  Result<void> take_count(std::string_view key, const JsonValue& value, T& into) const {
    if (value.count < 0 || !std::in_range<T>(value.count))
      return damaged(line_, fmt::format("a count for {}", key), "something else");
    into = static_cast<T>(value.count);
    return {};
  }

  Result<void> take(JsonPath path, const JsonValue& value) {
    if (path.empty()) return {};
    const std::string_view key = path[0];
    if (path.size() == 1) return take_member(key, value);
    if (key != "inputs" && key != "outputs") return {};
    if (path.size() == 3 && tensor_) return take_of_tensor(path[2], value, *tensor_);
    if (path.size() > 3 && tensor_ && path[2] == "remainders")
      return take_of_remainder(path.subspan(4), value, *tensor_);
    if (path.size() > 3 && tensor_) return take_item(path[2], value, *tensor_);
    TRY(finish_tensor());
    tensor_ = Pending{key == "inputs" ? &traced_.inputs : &traced_.outputs};
    return {};
  }

  Result<void> take_member(std::string_view key, const JsonValue& value) {
    if (key == "op") traced_.name = value.text;
    if (key == "node") traced_.node = value.text;
    if (key == "view") traced_.is_view = value.count > 0;
    if (key == "file") traced_.file = value.text;
    if (key == "line" || key == "thread") {
      if (!value.number || *value.number < INT_MIN || *value.number > INT_MAX)
        return damaged(line_, fmt::format("an integer for {}", key), "something else");
      (key == "line" ? traced_.line : traced_.thread) = static_cast<int>(*value.number);
    }
    return {};
  }

  Result<void> take_of_tensor(std::string_view key, const JsonValue& value, Pending& tensor) const {
    Figures& figures = tensor.figures;
    if (key == "dtype") tensor.tensor.dtype = value.text;
    if (key == "in_place") tensor.tensor.is_in_place = value.count > 0;
    if (key == "shape" && value.kind == JsonValue::Kind::array) tensor.shape.emplace();
    if (key == "sketch") tensor.buckets = 0;
    if (key == "min") figures.min = value.number.value_or(NAN);
    if (key == "max") figures.max = value.number.value_or(NAN);
    if (key == "mean") figures.mean = value.number.value_or(NAN);
    if (key == "norm") figures.norm = value.number.value_or(NAN);
    if (key == "storage") return take_count(key, value, tensor.tensor.storage);
    if (key == "part") return take_count(key, value, tensor.tensor.part);
    if (key == "nan") return take_count(key, value, figures.nans);
    if (key == "inf") return take_count(key, value, figures.infinities);
    if (key == "nonfinite_hash") return take_count(key, value, figures.nonfinite_hash);
    return {};
  }

  static void take_bucket(const JsonValue& value, Sketch& sketch, size_t& buckets) {
    if (++buckets <= sketch_size) sketch[buckets - 1] = value.number.value_or(NAN);
  }

  /// The path is the one inside the remainder.
  Result<void> take_of_remainder(JsonPath path, const JsonValue& value, Pending& tensor) const {
    std::vector<Remainder>& remainders = tensor.figures.remainders;
    if (path.empty()) {
      if (remainders.size() == most_remainders)
        return damaged(line_, fmt::format("at most {} remainders", most_remainders), "more");
      remainders.push_back({.norm = NAN});
      tensor.remainder_buckets.push_back(0);
      return {};
    }
    Remainder& remainder = remainders.back();
    if (path.size() == 2 && path[0] == "sketch")
      take_bucket(value, remainder.sketch, tensor.remainder_buckets.back());
    if (path.size() > 1) return {};
    if (path[0] == "norm") remainder.norm = value.number.value_or(NAN);
    return path[0] == "left_out" ? take_count(path[0], value, remainder.left_out) : Result<void>();
  }

  Result<void> take_item(std::string_view key, const JsonValue& value, Pending& tensor) const {
    if (key == "sketch" && tensor.buckets)
      take_bucket(value, tensor.figures.sketch, *tensor.buckets);
    if (key == "shape" && tensor.shape)
      return take_count("each size", value, tensor.shape->emplace_back());
    return {};
  }

  Result<void> finish_tensor() {
    if (!tensor_) return {};
    auto [list, tensor, shape, figures, buckets, lengths] = *std::exchange(tensor_, std::nullopt);
    if (!shape || shape->size() > max_rank)
      return damaged(line_, "a shape of at most 64 axes for each tensor", "one without it");
    if (buckets) lengths.push_back(*buckets);
    for (const size_t length : lengths) {
      if (length != sketch_size)
        return damaged(line_, "a sketch of 16 numbers", fmt::format("one of {}", length));
    }
    if (list->size() == most_traced_tensors)
      return damaged(line_, fmt::format("at most {} tensors", most_traced_tensors), "more");
    // The writer gives null for a sum that is too large for a double.
    const auto is_usable = [](const auto& sums) {
      return sums.norm >= 0 &&
             std::ranges::all_of(sums.sketch, [](double sum) { return std::isfinite(sum); });
    };
    if (buckets && is_usable(figures) && std::ranges::all_of(figures.remainders, is_usable))
      tensor.figures = std::move(figures);
    tensor.shape = *std::move(shape);
    list->push_back(std::move(tensor));
    return {};
  }

  const InputFile& line_;
  TracedOperator traced_;
  std::optional<Pending> tensor_;
};

}  // namespace

TraceFile::TraceFile(InputFile file, TraceLine line)
    : file_(std::move(file)), next_(line), buffer_offset_(line.offset) {}

Result<TraceFile> TraceFile::open(const InputFile& file) {
  const std::string start = TRY(file.start(4096));
  const size_t end = start.find('\n');
  std::string format;
  int64_t version = -1;
  const auto header = visit_json(InputFile::in_memory(file.name(), start.substr(0, end)),
                                 [&](JsonPath path, const JsonValue& value) -> Result<void> {
                                   if (path.size() != 1) return {};
                                   if (path[0] == "format") format = value.text;
                                   if (path[0] == "version") version = value.count;
                                   return {};
                                 });
  if (!header || end == npos || format != trace_format || version < 1) {
    return wrong_format(file, "a trace", "a first line that gives the format and its version",
                        "record one with tensor trace start FILE");
  }
  if (version > trace_version) {
    return fail("{} is in a newer format: expected version {}, found {}; update tensorpeek",
                file.name(), trace_version, version);
  }
  if (file.size() > largest_trace) {
    return fail(
        "{} is too large: expected at most {}, found {}; trace less of the run, or keep its first "
        "lines with head",
        file.name(), byte_size(largest_trace), byte_size(file.size()));
  }
  return TraceFile(file, {static_cast<int64_t>(end) + 1, 2});
}

/// Returns the line as a file of its own, whose name says in an error which line it is.
Result<std::optional<InputFile>> TraceFile::next_line() {
  const std::string name = fmt::format("line {} of {}", next_.number, file_.name());
  size_t end = 0;
  while ((end = buffer_.find('\n', next_.offset - buffer_offset_)) == npos) {
    const int64_t held = buffer_offset_ + std::ssize(buffer_) - next_.offset;
    const int64_t left = file_.size() - next_.offset;
    if (held >= longest_trace_line)
      return damaged(file_.named(name), "at most " + byte_size(longest_trace_line), "more");
    if (held == left) {
      is_cut_ = left > 0;
      return std::nullopt;
    }
    const int64_t wanted = std::clamp<int64_t>(2 * held, 1 << 16, longest_trace_line);
    buffer_ = TRY(file_.text(next_.offset, std::min(wanted, left)));
    buffer_offset_ = next_.offset;
  }
  const size_t begin = next_.offset - buffer_offset_;
  next_ = {buffer_offset_ + static_cast<int64_t>(end) + 1, next_.number + 1};
  return InputFile::in_memory(name, buffer_.substr(begin, end - begin));
}

Result<std::optional<TracedOperator>> TraceFile::next() {
  const auto line = TRY(next_line());
  if (!line) return std::nullopt;
  return TRY(OperatorParser(*line).parse());
}

Result<TracedOperator> TraceFile::at(TraceLine line) const {
  auto traced = TRY(TraceFile(file_, line).next());
  if (!traced) return fail("{} changed while it was read: try again", file_.name());
  return *std::move(traced);
}

}  // namespace tensorpeek
