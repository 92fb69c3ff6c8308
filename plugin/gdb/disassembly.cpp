
#include "plugin/gdb/disassembly.h"
#include "plugin/gdb/parsing.h"

namespace tensorpeek {

std::vector<AssemblyLine> disassemble(const Py& frame, Address address, int count) {
  const auto list = [&] {
    const ScopedSetting flavor("disassembly-flavor", "att");
    return frame.call("architecture").call_with("disassemble", "count", count, address).items();
  };
  std::vector<AssemblyLine> lines;
  for (const Py& line : attempt(list, PyExc_UnicodeDecodeError).value_or(std::vector<Py>()))
    lines.push_back(
        {line["addr"].number(), static_cast<int>(line["length"].integer()), line["asm"].text()});
  return lines;
}

// Only the command knows that a function may have several ranges, but it does not give the sizes of
// instructions. Each size comes from the next address, and the API is asked for the last of a
// range.
std::vector<AssemblyLine> disassemble_function_at(const Py& frame, Address address) {
  const ScopedSetting flavor("disassembly-flavor", "att");
  const std::string listing = output_of(fmt::format("disassemble {:#x}", address));
  std::vector<AssemblyLine> lines;
  std::optional<AssemblyLine> previous;
  const auto end_range = [&] {
    if (previous)
      std::ranges::move(disassemble(frame, previous->address, 1), std::back_inserter(lines));
    previous.reset();
  };
  for (std::string_view line : split_lines(listing)) {
    if (line.starts_with("Address range")) end_range();
    skip(line, "=>");
    const auto start = take_hex(line);
    if (!start || !skip_past(line, ":\t")) continue;
    if (previous)
      lines.push_back({previous->address, static_cast<int>(*start - previous->address),
                       std::move(previous->text)});
    previous = {*start, 0, std::string(line)};
  }
  end_range();
  return lines;
}

}  // namespace tensorpeek
