// Describes a tensor type that the user has defined in a TOML file. See docs/own-types.md.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "plugin/libraries/defined/formula.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// A `location` is `FILE:LINE` in the TOML file.
struct PathSource {
  std::string location;
  MemberPath path;
};

struct IntegerSource {
  std::string location;
  Formula formula;
};

/// Says where to get one integer for each axis: from a container, or from a list of sources.
struct IntegerList {
  std::optional<PathSource> container;
  std::vector<IntegerSource> items;  // if there is no container
};

/// Maps the value of `selector` to a T. A fixed T is stored as a map with a constant selector.
template <class T>
struct Choice {
  IntegerSource selector;
  std::map<int64_t, T> values;
};

struct Definition {
  /// The name is a pattern; see type_pattern.h.
  std::string location, name;
  int64_t format = 1;
  PathSource data;
  IntegerList shape;
  std::optional<IntegerList> strides;
  std::optional<IntegerSource> rank, offset;
  bool column_major = false, strides_in_bytes = false, offset_in_bytes = false;
  std::optional<Choice<const DType*>> dtype;
  /// This is set, with the location, if the dtype is that of the template argument at a position.
  std::optional<std::pair<std::string, int64_t>> dtype_argument;
  std::optional<Choice<Device>> device;
};

/// Parses the definitions in a TOML file. An error in a definition starts with `FILE:LINE`.
Result<std::vector<Definition>> read_definitions(const std::string& file);

/// Checks the definition against the type's debug information, which needs no object of the type.
Result<void> check_definition(const Program& program, const Definition& definition,
                              const TypePtr& type);

/// Checks each of a file's definitions against those of its types that the debugger can find now.
Result<void> check_definitions(const Program& program, const std::vector<Definition>& definitions);

Result<Descriptor> read_defined(const Definition& definition, const Object& object);

}  // namespace tensorpeek
