#include "formatter/array/kernels/arithmetic.h"

#include <algorithm>

#include "formatter/array/kernels/vectorised.h"
#include "formatter/array/rounding.h"

namespace tensorpeek {
namespace {

bool is_among(Operation operation, std::initializer_list<Operation> operations) {
  return std::ranges::count(operations, operation) > 0;
}

/// Returns false if the result does not fit.
bool exact_power(int64_t base, int64_t exponent, int64_t& result) {
  for (result = 1; exponent > 0; exponent >>= 1) {
    if ((exponent & 1) != 0 && __builtin_mul_overflow(result, base, &result)) return false;
    if (exponent > 1 && __builtin_mul_overflow(base, base, &base)) return false;
  }
  return true;
}

/// Small whole powers are multiplied out, because `std::pow` would leave rounding errors in them.
Complex exact_power(Complex base, Complex exponent) {
  const double n = exponent.real();
  if (exponent.imag() != 0 || n != std::trunc(n) || std::abs(n) >= 100)
    return base == 0. && n > 0 ? 0. : std::pow(base, exponent);
  Complex result = 1;
  for (int i = 0; i < std::abs(n); ++i) result = i == 0 ? base : result * base;
  return n < 0 ? 1. / result : result;
}

}  // namespace

Result<TypedOperation> TypedOperation::of(Operation operation,
                                          std::span<const DType* const> operands) {
  using enum Operation;
  Domain domain = Domain::boolean;
  for (const DType* operand : operands.subspan(operation == where ? 1 : 0))
    domain = std::max(domain, domain_of(*operand));
  if (is_among(operation, {bit_and, bit_or, invert}) && domain > Domain::integer)
    return fail("expected bools or integers, found {}: compare first, as in (x > 0) & (x < 1)",
                dtype_of(domain).name);
  if (is_among(operation, {less, less_equal, minimum, maximum}) && domain == Domain::complex)
    return fail("complex numbers have no order: take their abs or real part first");

  if (is_among(operation, {add, subtract, multiply, power, negative, squared_abs}))
    domain = std::max(domain, Domain::integer);
  if (is_among(operation, {divide, sqrt, exp, log, isnan, isinf, isfinite}))
    domain = std::max(domain, Domain::real);

  const DType* result = &dtype_of(domain);
  if (is_among(operation, {equal, unequal, less, less_equal, isnan, isinf, isfinite}))
    result = &dtype("bool");
  if (domain == Domain::complex && is_among(operation, {abs, squared_abs}))
    result = &dtype("float64");
  if (domain == Domain::complex && is_among(operation, {real, imag}))
    result = &part_dtype(*operands[0]);
  return TypedOperation{operation, domain, result};
}

Result<TypedOperation> TypedOperation::cast(const DType& from, const DType& to) {
  if (domain_of(from) == Domain::complex && domain_of(to) != Domain::complex)
    return fail("{} cannot hold {}: take its real part or its abs first", to.name, from.name);
  return TypedOperation{Operation::cast, std::max(domain_of(from), domain_of(to)), &to};
}

template <class T, class... In>
Numbers Arithmetic::map(const auto& function, std::span<const In>... operands) {
  std::vector<T>& result = std::get<std::array<std::vector<T>, 4>>(buffers_).back();
  result.resize(std::max({operands.size()...}));
  const auto loop = [=, out = result.data(), count = result.size()] {
    for (size_t i = 0; i < count; ++i) out[i] = static_cast<T>(function(operands[i]...));
  };
  // Only doubles gain enough from wider vectors to be worth compiling three times.
  if constexpr ((std::is_same_v<In, double> && ...)) {
    vectorised(loop);
  } else {
    loop();
  }
  if constexpr (std::is_same_v<T, Complex>) {
    return as_numbers(result);
  } else {
    return std::span<const T>(result);
  }
}

template <class T>
Result<Arithmetic::Operands<T>> Arithmetic::convert(std::span<const Numbers> operands) {
  Operands<T> all;
  for (size_t i = 0; i < operands.size(); ++i)
    all[i] = TRY(converted(operands[i], std::get<std::array<std::vector<T>, 4>>(buffers_)[i]));
  return all;
}

constexpr double as_number(bool truth) { return truth ? 1. : 0.; }

/// Applies the operations that are written alike for every type.
template <class T>
std::optional<Numbers> Arithmetic::apply_to_any(const Operands<T>& x) {
  using enum Operation;
  if (typed_.operation == equal)
    return map<double>([](T a, T b) { return as_number(a == b); }, x[0], x[1]);
  if (typed_.operation == unequal)
    return map<double>([](T a, T b) { return as_number(a != b); }, x[0], x[1]);
  if (typed_.operation == where)
    return map<T>([](T test, T a, T b) { return test != T{} ? a : b; }, x[0], x[1], x[2]);
  if constexpr (!std::is_same_v<T, Complex>) {
    switch (typed_.operation) {
      case less:
        return map<double>([](T a, T b) { return as_number(a < b); }, x[0], x[1]);
      case less_equal:
        return map<double>([](T a, T b) { return as_number(a <= b); }, x[0], x[1]);
      case minimum:
        return map<T>([](T a, T b) { return ((b < a) | std::isnan(b)) ? b : a; }, x[0], x[1]);
      case maximum:
        return map<T>([](T a, T b) { return ((b > a) | std::isnan(b)) ? b : a; }, x[0], x[1]);
      case real:
      case conjugate:
        return x[0];
      case imag:
        return map<T>([](T /*a*/) { return 0; }, x[0]);
      default:
        break;
    }
  }
  return std::nullopt;
}

Result<Numbers> Arithmetic::truncate(std::span<const double> values) {
  const DType& to = *typed_.result;
  const bool is_signed = to.kind == DType::Kind::signed_integer;
  const double end = std::ldexp(1, (8 * to.block_bytes) - (is_signed ? 1 : 0));
  for (const double value : values) {
    const bool fits = std::trunc(value) >= (is_signed ? -end : 0) && value < std::min(end, 0x1p63);
    if (!fits) return fail("{} does not fit in {}: clip it first", value, to.name);
  }
  return map<int64_t>([](double a) { return a; }, values);
}

Result<Numbers> Arithmetic::apply_to(const Operands<double>& x) {
  using enum Operation;
  if (const auto result = apply_to_any(x)) return *result;
  const auto one = [&](const auto& function) { return map<double>(function, x[0]); };
  const auto two = [&](const auto& function) { return map<double>(function, x[0], x[1]); };
  switch (typed_.operation) {
      // clang-format off
    case add: return two(std::plus());
    case subtract: return two(std::minus());
    case multiply: case bit_and: return two(std::multiplies());
    case divide: return two(std::divides());
    case power: return two([](double a, double b) { return std::pow(a, b); });
    case bit_or: return two([](double a, double b) { return a + b - (a * b); });
    case negative: return one(std::negate());
    case invert: return one([](double a) { return 1 - a; });
    case abs: return one([](double a) { return std::abs(a); });
    case squared_abs: return one([](double a) { return a * a; });
    case sqrt: return one([](double a) { return std::sqrt(a); });
    case exp: return one([](double a) { return std::exp(a); });
    case log: return one([](double a) { return std::log(a); });
    case round_to_even: return one([](double a) { return std::rint(a); });
    case round_away: return one([](double a) { return std::round(a); });
    case isnan: return one([](double a) { return std::isnan(a) ? 1. : 0.; });
    case isinf: return one([](double a) { return std::abs(a) == infinity ? 1. : 0.; });
    case isfinite: return one([](double a) { return std::abs(a) < infinity ? 1. : 0.; });
    default: break;
      // clang-format on
  }
  const DType& to = *typed_.result;
  if (to.name == "float64") return x[0];
  if (to.name == "float32") return one([](double a) { return static_cast<float>(a); });
  if (to.is_floating()) return one([&to](double a) { return rounded_to(to, a); });

  return truncate(x[0]);
}

Result<Numbers> Arithmetic::apply_to(const Operands<int64_t>& x) {
  using enum Operation;
  if (const auto result = apply_to_any(x)) return *result;
  // The step returns whether it has overflowed.
  const auto checked = [&](const auto& step) -> Result<Numbers> {
    bool overflows = false;
    const Numbers results = map<int64_t>(
        [&](int64_t a, int64_t b) {
          int64_t result = 0;
          overflows |= step(a, b, result);
          return result;
        },
        x[0], x[1].empty() ? x[0] : x[1]);
    if (overflows) return fail("the result overflows int64: use astype(float64) first");
    return results;
  };
  using In = int64_t;
  switch (typed_.operation) {
    case add:
      return checked([](In a, In b, In& out) { return __builtin_add_overflow(a, b, &out); });
    case subtract:
      return checked([](In a, In b, In& out) { return __builtin_sub_overflow(a, b, &out); });
    case multiply:
    case squared_abs:
      return checked([](In a, In b, In& out) { return __builtin_mul_overflow(a, b, &out); });
    case negative:
      return checked([](In a, In /*b*/, In& out) { return __builtin_sub_overflow(0, a, &out); });
    case abs:
      return checked(
          [](In a, In /*b*/, In& out) { return __builtin_mul_overflow(a < 0 ? -1 : 1, a, &out); });
    case power:
      if (std::ranges::min(x[1]) < 0)
        return fail("an integer has no negative integer power: use astype(float64) first");
      return checked([](In a, In b, In& out) { return !exact_power(a, b, out); });
    case bit_and:
      return map<In>(std::bit_and(), x[0], x[1]);
    case bit_or:
      return map<In>(std::bit_or(), x[0], x[1]);
    case invert:
      return map<In>(std::bit_not(), x[0]);
    case cast:
      break;
    default:  // Rounding leaves an integer as it is.
      return x[0];
  }

  // As in NumPy, a cast to a narrower integer wraps around.
  const DType& to = *typed_.result;

  const int spare_bits = 64 - (8 * to.block_bytes);
  if (to.kind == DType::Kind::signed_integer)
    return map<In>([=](In a) { return a << spare_bits >> spare_bits; }, x[0]);
  const auto wrapped = std::get<std::span<const In>>(
      map<In>([=](uint64_t a) { return a << spare_bits >> spare_bits; }, x[0]));
  return std::span(reinterpret_cast<const uint64_t*>(wrapped.data()), wrapped.size());
}

Result<Numbers> Arithmetic::apply_to(const Operands<Complex>& x) {
  using enum Operation;
  if (const auto result = apply_to_any(x)) return *result;
  const auto one = [&](Complex (*function)(Complex)) { return map<Complex>(function, x[0]); };
  const auto two = [&](Complex (*function)(Complex, Complex)) {
    return map<Complex>(function, x[0], x[1]);
  };
  const auto part = [&](double (*function)(Complex)) { return map<double>(function, x[0]); };
  using Z = Complex;
  switch (typed_.operation) {
      // clang-format off
    case add: return two([](Z a, Z b) { return a + b; });
    case subtract: return two([](Z a, Z b) { return a - b; });
    case multiply: return two([](Z a, Z b) { return a * b; });
    case divide: return two([](Z a, Z b) { return a / b; });
    case power: return two(exact_power);
    case negative: return one([](Z a) { return -a; });
    case conjugate: return one([](Z a) { return std::conj(a); });
    case sqrt: return one([](Z a) { return std::sqrt(a); });
    case exp: return one([](Z a) { return std::exp(a); });
    case log: return one([](Z a) { return std::log(a); });
    case round_to_even: return one([](Z a) { return Z(std::rint(a.real()), std::rint(a.imag())); });
    case round_away: return one([](Z a) { return Z(std::round(a.real()), std::round(a.imag())); });
    case abs: return part([](Z a) { return std::abs(a); });
    case squared_abs: return part([](Z a) { return (a.real() * a.real()) + (a.imag() * a.imag()); });
    case real: return part([](Z a) { return a.real(); });
    case imag: return part([](Z a) { return a.imag(); });
    case isnan: return part([](Z a) { return std::isnan(a.real()) || std::isnan(a.imag()) ? 1. : 0.; });
    case isinf: return part([](Z a) { return std::isinf(a.real()) || std::isinf(a.imag()) ? 1. : 0.; });
    case isfinite: return part([](Z a) { return std::isfinite(a.real()) && std::isfinite(a.imag()) ? 1. : 0.; });
    default: break;
      // clang-format on
  }
  const DType& to = *typed_.result;
  return map<Z>([&](Z a) { return Z(rounded_to(to, a.real()), rounded_to(to, a.imag())); }, x[0]);
}

Result<Numbers> Arithmetic::apply(std::span<const Numbers> operands) {
  if (typed_.domain == Domain::complex) return apply_to(TRY(convert<Complex>(operands)));
  if (typed_.domain == Domain::integer) return apply_to(TRY(convert<int64_t>(operands)));
  return apply_to(TRY(convert<double>(operands)));  // Bools are 0 and 1.
}

}  // namespace tensorpeek
