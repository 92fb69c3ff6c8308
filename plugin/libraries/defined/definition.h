// Describes a tensor type that the user has defined in a TOML file. See docs/own-types.md.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "plugin/libraries/defined/member_path.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Says where to get one value of a definition, such as the rank or the data pointer.
struct ValueSource {
  enum class Kind : uint8_t { member, constant, template_argument };

  std::string location;  // `FILE:LINE` in the TOML file
  Kind kind = Kind::member;
  MemberPath path;
  int64_t number = 0;  // the constant, or the index of the template argument
};

/// Says where to get one integer for each axis: from a container, or from a list of sources.
struct ValueSourceList {
  std::optional<ValueSource> container;
  std::vector<ValueSource> items;  // if there is no container
};

/// Maps the value of `selector` to a T. A fixed T is stored as a map with a constant selector.
template <class T>
struct Choice {
  ValueSource selector;
  std::map<int64_t, T> values;
};

struct Definition {
  std::string location, name;
  ValueSource data;
  ValueSourceList shape;
  std::optional<ValueSourceList> strides;
  std::optional<ValueSource> rank, offset;
  bool column_major = false, strides_in_bytes = false, offset_in_bytes = false;
  std::optional<Choice<const DType*>> dtype;
  std::optional<Choice<Device>> device;
};

/// Parses the definitions in a TOML file. An error in a definition starts with `FILE:LINE`.
Result<std::vector<Definition>> read_definitions(const std::string& file);

/// Checks the definition against the type's debug information, which needs no object of the type.
Result<void> check_definition(const Program& program, const Definition& definition,
                              const TypePtr& type);

Result<Descriptor> read_defined(const Definition& definition, const Object& object);

}  // namespace tensorpeek
