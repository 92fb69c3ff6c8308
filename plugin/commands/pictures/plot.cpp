#include <algorithm>
#include <cstdlib>

#include "formatter/base/text.h"
#include "formatter/pictures/drawing.h"
#include "plugin/commands/pictures/pictures.h"

namespace tensorpeek {
namespace {

constexpr int usual_rows = 18;  // with the header and legends, this fits a terminal of 24
constexpr int most_rows = 200;
constexpr int most_columns = 400;

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

Result<Screen> screen_for(const Invocation& call) {
  Console& console = call.program.console();
  Options options = call.arguments.options;
  options.linewidth = options.linewidth.value_or(Options::terminal_linewidth);
  const int64_t columns = options.for_printing(console.terminal_width()).linewidth;
  const auto height = call.arguments.flag("height");
  const int64_t rows = height ? parse_integer(*height).value_or(0) : usual_rows;
  if (rows < 2 || rows > most_rows)
    return fail("--height takes a number of rows (2 to {}), found '{}'", most_rows, *height);

  Screen screen{static_cast<int>(std::min<int64_t>(columns - 1, most_columns)),
                static_cast<int>(rows)};
  if (console.has_terminal() && environment("NO_COLOR").empty()) {
    const bool rgb = environment("COLORTERM") == "truecolor" || environment("COLORTERM") == "24bit";
    screen.colours = rgb ? Screen::Colours::rgb : Screen::Colours::palette;
  }
  return screen;
}

Result<Record> plot(const Invocation& call) {
  const auto range = TRY(chosen_range(call.arguments));
  const Descriptor tensor = TRY(resolve_tensor(call, call.arguments.joined()));
  const Picture picture = TRY(chosen_picture(call.arguments, tensor));
  const Screen screen = TRY(screen_for(call));
  const Drawing::Fit fit = Drawing::fit(picture, screen);
  const Shrunk shrunk =
      TRY(shrink(call.program, tensor, picture, Bins::evenly(picture.rows(), fit.cell_rows),
                 Bins::evenly(picture.columns(), fit.cell_columns), device_access(call.arguments)));
  const Drawing drawing(shrunk.raster, shrunk.statistics, *tensor.dtype, screen, range);
  return header_record(shrunk.report.header).words("\n").add("plot", drawing.text());
}

}  // namespace

extern const Command plot_command{
    "plot",
    "T [--height ROWS] [--range LOW,HIGH] [--channel N]",
    "Draw a tensor as a line, a heat map or an image.",
    "tensor plot attention[0, 3]",
    Command::Operands::tensors,
    plot,
    {{"height", "ROWS", "The most lines that the picture may take; --linewidth gives its width"},
     range_flag,
     channel_flag},
    {"linewidth"}};

}  // namespace tensorpeek
