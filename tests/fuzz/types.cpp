// The input is the name of a type, a path of members, and a file of definitions.

#include <fstream>

#include "plugin/libraries/defined/definition.h"
#include "plugin/libraries/defined/type_pattern.h"
#include "plugin/libraries/library.h"
#include "plugin/target/type_name.h"
#include "tests/fuzz/recording.h"
#include "tests/fuzz/target.h"

namespace tensorpeek {
namespace {

const Recording& own_types() {
  for (const Recording& recording : all_recordings()) {
    if (recording.name.starts_with("own_types.cpp")) return recording;
  }
  require(false, "scripts/test has recorded own_types.cpp");
  std::abort();
}

void as_type_name(const Program& program, std::string_view name) {
  for (const std::string_view argument : template_arguments_of(name)) family_of(argument);
  std::ignore = template_constants(name);
  const Value value{type_named(std::string(name)), own_types().values.at("tensor").address};
  require_printable(display({program, value}, {}, Form::one_line));
}

void as_member_path(const Program& program, std::string_view text) {
  const auto path = parse_member_path(text);
  if (!path) return require_printable(path.error().message);
  for (const char* variable : {"tensor", "layers", "image", "tile"}) {
    const Value& value = own_types().values.at(variable);
    std::ignore = check_members(program, value.type, *path);
    std::ignore = follow({program, value}, *path);
  }
}

void as_definitions(const Program& program, std::string_view text) {
  write_file("types.toml", text);
  const auto definitions = read_definitions("types.toml");
  if (!definitions) return require_printable(definitions.error().message);
  for (const Definition& definition : *definitions) {
    for (const auto& [name, value] : own_types().values) {
      if (closeness(definition.name, value.type->name()) == 0) continue;
      std::ignore = check_definition(program, definition, value.type);
      const auto tensor = read_defined(definition, {program, value}).and_then([&](Descriptor read) {
        return validate(program, std::move(read));
      });
      require_printable(tensor ? one_line_form(program, *tensor, {}, DeviceAccess::read)
                               : tensor.error().message);
    }
  }
}

void run(std::string_view text) {
  Replay replay(own_types());
  as_type_name(replay.program(), text);
  as_member_path(replay.program(), text);
  if (text.find('=') != std::string_view::npos) as_definitions(replay.program(), text);
}

std::vector<std::string> seeds() {
  std::vector<std::string> inputs = {
      "impl->storage.bytes[0]", "impl.strides[-1]",
      "std::__1::mdspan<const float, extents<long, 18446744073709551615UL, (Order)1, true> >"};
  for (const Library* library : built_in_libraries()) {
    for (const TensorType& type : library->types) inputs.push_back(type.family + "<float, 2, -1>");
  }
  std::ifstream example(OWN_TYPES);
  for (std::string line; std::getline(example, line);) {
    if (line == "[[type]]") inputs.emplace_back();
    if (!line.starts_with('#')) inputs.back() += line + '\n';
  }
  inputs.emplace_back(
      "format=1\ntype={name='Image',data='pixels',rank=2,shape='size',strides=['pitch',2],"
      "stride_unit='bytes',offset=1,dtype='uint16',device='cpu'}");
  inputs.emplace_back(
      "format=2\ntype={name='demo::Tile<double, *, 3u>',data='cells',dtype='<0>',"
      "shape=['(cells.size() - -1) / <1> % 4 * 1']}");
  return inputs;
}

}  // namespace

extern const Target types{"types", run, seeds};

}  // namespace tensorpeek
