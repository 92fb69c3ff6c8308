// A WideFloat holds every double and every 64-bit integer exactly, so that elements of any dtypes
// can be compared. Its arithmetic keeps 100 bits, and neither overflows nor underflows.
#pragma once

#include <algorithm>
#include <limits>

#include "formatter/array/double_double.h"

namespace tensorpeek {

class WideFloat {
 public:
  /// This bounds the relative error of one operation.
  static constexpr double epsilon = 0x1p-100;

  WideFloat() = default;
  // These conversions are implicit because they are exact.
  WideFloat(double value) : WideFloat({value}, 0) {}
  WideFloat(std::integral auto value) : WideFloat(to_double_double(value), 0) {}
  WideFloat(DoubleDouble value) : WideFloat(value, 0) {}

  static WideFloat infinity() { return std::numeric_limits<double>::infinity(); }
  static WideFloat power_of_two(int exponent) {
    return {{std::ldexp(1, exponent % step_bits)}, exponent / step_bits};
  }

  /// A finite number equals `significand() * 2^exponent()`.
  DoubleDouble significand() const { return significand_; }
  int exponent() const { return steps_ * step_bits; }

  /// Rounds to the nearest double, which may be zero or infinite.
  explicit operator double() const {
    return steps_ == 0 ? significand_.high : std::ldexp(significand_.high, exponent());
  }
  explicit operator float() const { return static_cast<float>(static_cast<double>(*this)); }
  /// Rounds to the nearest integer, which must fit in T.
  template <std::integral T>
  explicit operator T() const {
    __extension__ using Int128 = __int128;
    const auto [high, low] = significand_at(0);
    return static_cast<T>(static_cast<Int128>(std::rint(high)) +
                          static_cast<Int128>(std::rint(low)));
  }
  /// The number must be under 2^256. Numbers under 2^-768 become zero.
  friend DoubleDouble to_double_double(const WideFloat& a) { return a.significand_at(0); }

  friend bool isfinite(const WideFloat& a) { return a.steps_ != steps_of_non_finite; }
  friend bool isnan(const WideFloat& a) { return std::isnan(a.significand_.high); }
  friend bool isinf(const WideFloat& a) { return std::isinf(a.significand_.high); }

  friend bool operator==(const WideFloat&, const WideFloat&) = default;
  friend std::partial_ordering operator<=>(const WideFloat& a, const WideFloat& b) {
    if (a.steps_ == b.steps_) return a.significand_ <=> b.significand_;
    return a.steps_ > b.steps_ ? a.significand_.high <=> 0. : 0. <=> b.significand_.high;
  }

  friend WideFloat operator-(WideFloat a) {
    a.significand_ = -a.significand_;
    return a;
  }
  friend WideFloat abs(const WideFloat& a) { return std::signbit(a.significand_.high) ? -a : a; }

  friend WideFloat operator+(const WideFloat& a, const WideFloat& b) {
    const int steps = std::max(a.steps_, b.steps_);
    if (steps == steps_of_non_finite) return a.significand_.high + b.significand_.high;
    return {a.significand_at(steps) + b.significand_at(steps), steps};
  }
  friend WideFloat operator-(const WideFloat& a, const WideFloat& b) { return a + -b; }
  WideFloat& operator+=(const WideFloat& b) { return *this = *this + b; }

  friend WideFloat operator*(const WideFloat& a, const WideFloat& b) {
    if (!a.is_regular() || !b.is_regular()) return a.significand_.high * b.significand_.high;
    return {a.significand_ * b.significand_, a.steps_ + b.steps_};
  }
  friend WideFloat operator/(const WideFloat& a, const WideFloat& b) {
    if (!a.is_regular() || !b.is_regular()) return a.significand_.high / b.significand_.high;
    return {a.significand_ / b.significand_, a.steps_ - b.steps_};
  }

  friend WideFloat sqrt(const WideFloat& a) {
    if (!a.is_regular() || a.significand_.high < 0) return std::sqrt(a.significand_.high);
    const int half = (a.steps_ + 1) >> 1;
    return {square_root(a.significand_at(2 * half)), half};
  }
  /// Unlike `std::hypot`, this returns NaN for a NaN and an infinity.
  friend WideFloat hypot(const WideFloat& a, const WideFloat& b) {
    if (!a.is_regular() || !b.is_regular()) return abs(a) + abs(b);
    const int steps = std::max(a.steps_, b.steps_);
    const DoubleDouble x = a.significand_at(steps);
    const DoubleDouble y = b.significand_at(steps);
    return {square_root((x * x) + (y * y)), steps};
  }

 private:
  // The exponent moves in large steps, so that ordinary numbers never need to be rescaled. The
  // significand stays between 2^-256 and 2^256, so that a product of two fits in a double.
  static constexpr int step_bits = 512;
  // These values make zero smaller, and infinity larger, than any other magnitude.
  static constexpr int steps_of_zero = -(1 << 20), steps_of_non_finite = 1 << 20;

  WideFloat(DoubleDouble significand, int steps) : significand_(significand), steps_(steps) {
    const double size = std::abs(significand.high);
    if (size >= 0x1p-256 && size < 0x1p256) [[likely]]
      return;
    if (size == 0 || !std::isfinite(size)) {
      steps_ = size == 0 ? steps_of_zero : steps_of_non_finite;
      return;
    }
    for (; std::abs(significand_.high) >= 0x1p256; ++steps_)
      significand_ = scaled(significand_, 0x1p-512);
    for (; std::abs(significand_.high) < 0x1p-256; --steps_)
      significand_ = scaled(significand_, 0x1p512);
  }

  bool is_regular() const { return steps_ != steps_of_zero && steps_ != steps_of_non_finite; }

  /// Returns the significand for an exponent of `steps`, which must be at least the number's own.
  DoubleDouble significand_at(int steps) const {
    if (steps == steps_) return significand_;
    return steps == steps_ + 1 ? scaled(significand_, 0x1p-512) : DoubleDouble{};
  }

  DoubleDouble significand_;
  int steps_ = steps_of_zero;
};

// Generic code can call these unqualified, for built-in numbers and WideFloats alike.
using std::isfinite;
using std::isinf;
using std::isnan;

}  // namespace tensorpeek
