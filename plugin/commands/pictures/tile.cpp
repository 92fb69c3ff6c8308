#include "formatter/base/text.h"
#include "plugin/commands/pictures/pictures.h"
#include "plugin/expressions/operand.h"
#include "plugin/views/changes.h"
#include "plugin/views/scene.h"

namespace tensorpeek {
namespace {

/// A flag that is not given has no integers.
Result<Shape> integers_flag(const Arguments& arguments, std::string_view name) {
  const auto text = arguments.flag(name);
  Shape integers;
  if (!text) return integers;
  for (const std::string_view word : split_unnested(*text, ",")) {
    const auto integer = parse_integer(word);
    if (!integer) return fail("--{} takes integers, found '{}'", name, *text);
    integers.push_back(*integer);
  }
  return integers;
}

Result<Scene::Key> key_flag(const Arguments& arguments, std::string_view name) {
  const Shape key = TRY(integers_flag(arguments, name));
  if (key.size() != 4)
    return fail("--{} takes LEVEL,PANEL,ROW,COLUMN, found {}", name, bracketed(key));
  return Scene::Key{key[0], key[1], key[2], key[3]};
}

/// The pointer is the same with another `--shape`, and the tensor is not.
std::string with_tensor_flags(const Arguments& arguments) {
  std::string text = arguments.joined();
  for (const Flag& flag : tensor_flags()) {
    if (arguments.has_flag(flag.name))
      text += fmt::format(" --{} {}", flag.name, arguments.flags.at(flag.name));
  }
  return text;
}

Result<Record> tile(const Invocation& call) {
  const Arguments& arguments = call.arguments;
  if (!arguments.has_flag("json"))
    return fail("a tile is data for a viewer: add --json, or use 'tensor plot'");
  const Descriptor tensor = TRY(resolve_tensor(call, arguments.joined()));
  if (arguments.flag("first-nan")) return first_nan(call, tensor);

  const DeviceAccess access = device_access(arguments);
  Scene scene = TRY(Scene::open(call.program, tensor, access, arguments.flag("form").value_or(""),
                                TRY(integers_flag(arguments, "at"))));
  const PrintOptions options = arguments.options.for_printing();
  if (arguments.has_flag("values"))
    return scene.values(TRY(key_flag(arguments, "values")), options);

  Record remark;
  if (!arguments.flag("changes")) {
    forget_changes(call.program, with_tensor_flags(arguments));
  } else if (const auto changed =
                 changes_in(call.program, with_tensor_flags(arguments), tensor, access);
             !changed) {
    remark.add("changes_error", changed.error().message);
  } else if (*changed) {
    scene.mark_changes(**changed);
  }
  if (arguments.has_flag("cells")) return scene.tile(TRY(key_flag(arguments, "cells")));
  return TRY(scene.overview(options)).append(remark);
}

}  // namespace

extern const Command tile_command{
    "tile",
    "T --json [--form NAME] [--at INDICES] [--cells KEY | --values KEY | --first-nan]",
    "Give a picture, or a part of one, as data for the viewer.",
    "tensor tile image --json",
    Command::Operands::tensors,
    tile,
    {{"form", "NAME", "One of the forms that the overview lists"},
     {"at", "INDICES", "An index for each axis, which chooses among those that are not drawn"},
     {"cells", "KEY", "Gives the cells of one tile, and not the overview"},
     {"values", "KEY", "Gives the elements of one block as text"},
     {"changes", "", "Marks what has changed since the last stop at which this was given"},
     {"first-nan", "", "Gives the index of the tensor's first nan"}},
    {"precision", "sci_mode"}};

}  // namespace tensorpeek
