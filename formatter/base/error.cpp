#include "formatter/base/error.h"

namespace tensorpeek {

Error::Error(std::string message, Kind kind) : message(std::move(message)), kind(kind) {}
Error::Error(const Error& other) = default;
Error::Error(Error&& other) noexcept = default;
Error& Error::operator=(const Error& other) = default;
Error& Error::operator=(Error&& other) noexcept = default;
Error::~Error() = default;

Failure vfail(Error::Kind kind, fmt::string_view format, fmt::format_args arguments) {
  return Failure(Error{fmt::vformat(format, arguments), kind});
}

Failure failure(const Error& error) { return Failure(error); }

}  // namespace tensorpeek
