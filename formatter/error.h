#pragma once

#include <fmt/format.h>

#include <string>
#include <tl/expected.hpp>
#include <utility>

namespace tensorpeek {

/// A sentence for the user: what was expected, what was found and what to do.
struct Error {
  std::string message;
};

template <class T>
using Result = tl::expected<T, Error>;

template <class... Args>
tl::unexpected<Error> fail(fmt::format_string<Args...> format, Args&&... args) {
  return tl::unexpected(Error{fmt::format(format, std::forward<Args>(args)...)});
}

template <class T>
T unwrap(Result<T>&& result) {
  return *std::move(result);
}
inline void unwrap(Result<void>&& /*result*/) {}

}  // namespace tensorpeek

/// Gives the value of a Result, or returns its error from the enclosing function.
#define TRY(...)                                                     \
  __extension__({                                                    \
    auto try_result = (__VA_ARGS__);                                 \
    if (!try_result) return tl::make_unexpected(try_result.error()); \
    ::tensorpeek::unwrap(std::move(try_result));                     \
  })
