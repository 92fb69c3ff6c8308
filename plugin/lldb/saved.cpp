#include "plugin/lldb/saved.h"

#include <lldb/API/SBProcess.h>

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/lldb/values.h"

namespace tensorpeek {
namespace {

/// The first name in the text that starts with `$`.
std::string_view dollar_name(std::string_view text) {
  text.remove_prefix(std::min(text.find('$'), text.size()));
  return {text.begin(), std::ranges::find_if_not(text, is_identifier_character)};
}

/// LLDB does not say when it made a result, but the ids of its values only grow.
struct SeenResults {
  std::pair<uint32_t, uint32_t> moment;
  lldb::user_id_t newest = 0, newest_of_earlier_moments = 0;
};

}  // namespace

bool is_earlier_copy(lldb::SBValue& value, std::string_view expression) {
  if (value.GetValueType() != lldb::eValueTypeConstResult) return false;
  const std::string path = expression_path(value);
  const bool is_named = !dollar_name(expression).empty();
  const std::string name(dollar_name(is_named ? expression : path));
  lldb::SBValue copy =
      raw_value(frame_of(value).FindValue(name.c_str(), lldb::eValueTypeConstResult));
  if (!copy.IsValid()) return false;
  // A pointer that leads to the object is no copy of it.
  const Type::Kind kind = to_type(copy.GetType())->kind();
  if (kind != Type::Kind::record && kind != Type::Kind::array) return false;

  static SeenResults seen;
  lldb::SBProcess process = value.GetProcess();
  const std::pair now(process.GetUniqueID(), process.GetStopID(true));
  if (std::exchange(seen.moment, now) != now) seen.newest_of_earlier_moments = seen.newest;
  // A result that we have not shown may be of any age, unless it has just been computed.
  if (is_named && copy.GetID() > seen.newest) return true;
  seen.newest = std::max(seen.newest, copy.GetID());
  return copy.GetID() <= seen.newest_of_earlier_moments;
}

}  // namespace tensorpeek
