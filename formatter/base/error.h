// Errors are values. A function that can fail returns a Result, and its caller uses TRY.
#pragma once

#include <fmt/format.h>

#include <string>
#include <tl/expected.hpp>
#include <utility>

namespace tensorpeek {

struct Error {
  /// Code that handles an error looks at its kind, and never at its message.
  enum class Kind : uint8_t {
    other,
    /// It is about a value of the program, which the message does not name yet.
    about_value,
    /// The message starts with the operand that it is about.
    in_operand,
    /// The debugger does not know a name, or cannot evaluate an expression.
    not_evaluated,
    /// The debugger could evaluate the expression only by running code in the program.
    would_run_code,
    /// The user has pressed Ctrl-C.
    interrupted,
    /// A function of the program was called, and did not return.
    abandoned_call,
  };

  /// A sentence for the user: what was expected, what was found and what to do.
  std::string message;
  Kind kind;
  /// The part of the user's text that is at fault, while that text exists. It may be empty.
  std::string_view culprit;

  // These are out of line, as every use of a Result would otherwise compile them again.
  explicit Error(std::string message, Kind kind = Kind::other);
  Error(const Error& other);
  Error(Error&& other) noexcept;
  Error& operator=(const Error& other);
  Error& operator=(Error&& other) noexcept;
  ~Error();
};

template <class T>
using Result = tl::expected<T, Error>;

/// An error on its way into a Result of any type.
using Failure = tl::unexpected<Error>;

/// The body of `fail`. It is not a template, so it is compiled only once.
[[gnu::cold]] Failure vfail(Error::Kind kind, fmt::string_view format, fmt::format_args arguments);

template <class... Args>
Failure fail(fmt::format_string<Args...> format, Args&&... arguments) {
  return vfail(Error::Kind::other, format, fmt::make_format_args(arguments...));
}

template <class... Args>
Failure fail(Error::Kind kind, fmt::format_string<Args...> format, Args&&... arguments) {
  return vfail(kind, format, fmt::make_format_args(arguments...));
}

/// Passes on an error. It is out of line because TRY expands to it in a thousand places.
[[gnu::cold]] Failure failure(const Error& error);

template <class T>
T unwrap(Result<T>&& result) {
  return *std::move(result);
}
inline void unwrap(Result<void>&& /*result*/) {}

}  // namespace tensorpeek

/// Gives the value of a Result, or returns its error from the enclosing function.
#define TRY(...)                                                       \
  __extension__({                                                      \
    auto try_result = (__VA_ARGS__);                                   \
    if (!try_result) return ::tensorpeek::failure(try_result.error()); \
    ::tensorpeek::unwrap(std::move(try_result));                       \
  })
