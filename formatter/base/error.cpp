#include "formatter/base/error.h"

namespace tensorpeek {

Failure vfail(Error::Kind kind, fmt::string_view format, fmt::format_args arguments) {
  return Failure(Error{fmt::vformat(format, arguments), kind});
}

Failure failure(const Error& error) { return Failure(error); }

}  // namespace tensorpeek
