// A tensor type of the user's own, as docs/own-types.md describes it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "plugin/libraries/defined/member_path.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Where one value comes from.
struct Source {
  enum class Kind : uint8_t { member, constant, template_argument };

  std::string place;  // `FILE:LINE`
  Kind kind = Kind::member;
  MemberPath path;
  int64_t number = 0;  // the constant, or the argument's position
};

/// One integer for each axis.
struct SourceList {
  std::optional<Source> container;
  std::vector<Source> items;  // if there is no container
};

/// A fixed value, or one for each value of a member.
template <class T>
struct Choice {
  Source selector;
  std::map<int64_t, T> values;
};

struct Definition {
  std::string place, name;
  Source data;
  SourceList shape;
  std::optional<SourceList> strides;
  std::optional<Source> rank, offset;
  bool column_major = false, strides_in_bytes = false, offset_in_bytes = false;
  std::optional<Choice<const DType*>> dtype;
  std::optional<Choice<Device>> device;
};

/// The definitions in a TOML file. An error starts with `FILE:LINE`.
Result<std::vector<Definition>> read_definitions(const std::string& file);

/// Finds the mistakes that the type shows with no object of it.
Result<void> check_definition(const Program& program, const Definition& definition,
                              const TypePtr& type);

Result<Descriptor> read_defined(const Definition& definition, const Object& object);

}  // namespace tensorpeek
