#include "plugin/tensor/device.h"

#include <fmt/format.h>

#include "formatter/base/text.h"

namespace tensorpeek {

Device Device::named(std::string_view type, int index) {
  if (type == "cpu") return {Kind::cpu};
  if (type == "cuda") return {Kind::cuda, index};
  return {Kind::other, index, std::string(type)};
}

Device Device::typed(std::string_view text) {
  const std::string name = keyword(text);
  // An index is dropped, because the driver knows which GPU holds an address.
  const std::string type = name.substr(0, name.find(':'));
  if (type == "gpu" || type == "cuda") return {Kind::cuda};
  return named(name == "host" ? "cpu" : name);
}

std::string Device::name() const {
  if (kind == Kind::unstated || kind == Kind::cpu) return "cpu";
  const std::string type = kind == Kind::cuda ? "cuda" : other_name;
  return index < 0 ? type : fmt::format("{}:{}", type, index);
}

}  // namespace tensorpeek
