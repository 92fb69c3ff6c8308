#include "plugin/commands/pictures/pictures.h"

#include "formatter/array/views.h"
#include "formatter/base/text.h"
#include "plugin/commands/find.h"

namespace tensorpeek {

Result<Picture> chosen_picture(const Arguments& arguments, const Descriptor& tensor) {
  TRY(check_has_values(tensor));
  const auto text = arguments.flag(channel_flag.name);
  const auto channel = text ? parse_integer(*text) : std::nullopt;
  if (text && !channel) return fail("--channel takes a channel's number, found '{}'", *text);
  return as_picture(tensor.layout, *tensor.dtype, tensor.is_bgr, channel);
}

Result<std::optional<Scale>> chosen_range(const Arguments& arguments) {
  const auto text = arguments.flag(range_flag.name);
  if (!text) return std::nullopt;
  return TRY(parse_scale(*text));
}

Result<Record> first_nan(const Invocation& call, const Descriptor& tensor) {
  const Findings found = TRY(find_matches(call, tensor, {"", Condition{Condition::Test::nan}}));
  if (found.search.first.empty()) return Record().add("at", {});
  return Record().add("at", unravel(tensor.layout.shape, found.search.first[0].flat_index));
}

}  // namespace tensorpeek
