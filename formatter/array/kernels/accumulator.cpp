#include "formatter/array/kernels/accumulator.h"

#include <algorithm>

#include "formatter/array/kernels/vectorised.h"

namespace tensorpeek {
namespace {

template <class T, Reduction Kind>
class TypedAccumulator : public Accumulator {
 public:
  explicit TypedAccumulator(int64_t outputs) : totals_(outputs, identity()) {}

  Result<void> add(const Numbers& numbers, const FlatIndices& outputs) override {
    std::span<const T> values = TRY(converted(numbers, buffer_));
    if (totals_.size() == 1) {
      fold(values, 1, totals_.data(), 0);
      return checked();
    }
    const Layout& tile = outputs.tile;
    const int64_t length = tile.shape.back();
    const int64_t height = tile.rank() > 1 ? tile.shape.end()[-2] : 1;
    // The chunk is taken as blocks of whole rows, with part of a row at either end.
    for (int64_t at = outputs.first; !values.empty();) {
      const int64_t width = std::min<int64_t>(length - (at % length), std::ssize(values));
      const int64_t rows =
          width < length ? 1
                         : std::min(std::ssize(values) / length, height - (at / length % height));
      add_block(values.first(rows * width), width, &totals_[offset_at(tile, at)],
                rows > 1 ? tile.strides.end()[-2] : 0, tile.strides.back());
      values = values.subspan(rows * width);
      at += rows * width;
    }
    return checked();
  }

  Result<void> repeat(int64_t copies) override {
    if (Kind != Reduction::sum || copies == 1) return {};
    for (T& total : totals_) {
      if constexpr (std::is_integral_v<T>) {
        overflows_ |= __builtin_mul_overflow(total, copies, &total);
      } else {
        total *= static_cast<double>(copies);
      }
    }
    return checked();
  }

  Numbers results() const override {
    if constexpr (std::is_same_v<T, Complex>) {
      return as_numbers(totals_);
    } else {
      return std::span<const T>(totals_);
    }
  }

 private:
  static constexpr int64_t lanes = 64;

  static T identity() {
    using Limits = std::numeric_limits<T>;
    if constexpr (Kind == Reduction::sum) {
      return 0;
    } else if constexpr (std::is_integral_v<T>) {
      return Kind == Reduction::min ? Limits::max() : Limits::min();
    } else {
      return Kind == Reduction::min ? infinity : -infinity;
    }
  }

  T combined(T total, T value) {
    if constexpr (Kind == Reduction::sum && std::is_integral_v<T>) {
      overflows_ |= __builtin_add_overflow(total, value, &total);
      return total;
    } else if constexpr (Kind == Reduction::sum) {
      return total + value;
    } else {
      return ((Kind == Reduction::min ? value < total : value > total) | std::isnan(value)) ? value
                                                                                            : total;
    }
  }

  Result<void> checked() const {
    if (overflows_) return fail("the sum overflows int64: use astype(float64) first");
    return {};
  }

  /// Combines each row of `width` values into the same `width` totals.
  void add_rows(std::span<const T> values, int64_t width, T* totals) {
    const auto loop = [=, this] {
      for (int64_t start = 0; start < std::ssize(values); start += width) {
        const T* row = &values[start];
        const int64_t count = std::min(width, std::ssize(values) - start);
        for (int64_t i = 0; i < count; ++i) totals[i] = combined(totals[i], row[i]);
      }
    };
    if constexpr (std::is_same_v<T, double>) return vectorised(loop);
    loop();
  }

  /// Combines value `i` into total `i % period`, for a short period. The values first go into a row
  /// of partial totals that is long enough to fill the processor's vectors.
  void fold(std::span<const T> values, int64_t period, T* totals, int64_t stride) {
    std::array<T, lanes> partial;
    const int64_t width = lanes / period * period;
    if (std::ssize(values) >= 2 * width) {
      std::ranges::copy(values.first(width), partial.begin());
      add_rows(values.subspan(width), width, partial.data());
      values = std::span(partial).first(width);
    }
    for (int64_t i = 0; i < period; ++i) {
      T total = totals[i * stride];
      for (int64_t k = i; k < std::ssize(values); k += period) total = combined(total, values[k]);
      totals[i * stride] = total;
    }
  }

  void add_block(std::span<const T> values, int64_t width, T* totals, int64_t row_stride,
                 int64_t stride) {
    if (row_stride == 0 && stride != 0 && width <= lanes / 2)
      return fold(values, width, totals, stride);
    if (row_stride == 0 && stride == 1) return add_rows(values, width, totals);
    for (int64_t start = 0; start < std::ssize(values); start += width, totals += row_stride) {
      const auto row = values.subspan(start, width);
      if (stride == 0 && width >= 2 * lanes) {
        fold(row, 1, totals, 0);
      } else if (stride == 0) {
        T total = *totals;
        for (const T& value : row) total = combined(total, value);
        *totals = total;
      } else {
        for (int64_t i = 0; i < width; ++i)
          totals[i * stride] = combined(totals[i * stride], row[i]);
      }
    }
  }

  std::vector<T> totals_, buffer_;
  bool overflows_ = false;
};

template <class T>
std::unique_ptr<Accumulator> accumulator_of(Reduction reduction, int64_t outputs) {
  if (reduction == Reduction::min)
    return std::make_unique<TypedAccumulator<T, Reduction::min>>(outputs);
  if (reduction == Reduction::max)
    return std::make_unique<TypedAccumulator<T, Reduction::max>>(outputs);
  return std::make_unique<TypedAccumulator<T, Reduction::sum>>(outputs);
}

}  // namespace

std::unique_ptr<Accumulator> Accumulator::make(Reduction reduction, Domain domain,
                                               int64_t outputs) {
  if (domain == Domain::complex)
    return std::make_unique<TypedAccumulator<Complex, Reduction::sum>>(outputs);
  return domain == Domain::integer ? accumulator_of<int64_t>(reduction, outputs)
                                   : accumulator_of<double>(reduction, outputs);
}

}  // namespace tensorpeek
