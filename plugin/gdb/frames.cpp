// Describes GDB's stack frames.

#include <array>

#include "plugin/gdb/contents.h"
#include "plugin/gdb/disassembly.h"
#include "plugin/gdb/gdb_debugger.h"
#include "plugin/gdb/parsing.h"
#include "plugin/gdb/pieces.h"
#include "plugin/gdb/values.h"

namespace tensorpeek {
namespace {

bool is_frame_of_type(const Py& frame, const char* type) {
  return !frame.is_none() && frame.call("type").compare(Py_EQ, gdb().attr(type));
}

bool is_calling(const Py& frame) {
  Py newer = frame.call("newer");
  while (is_frame_of_type(newer, "INLINE_FRAME")) newer = newer.call("newer");
  return !newer.is_none() && !is_frame_of_type(newer, "SIGTRAMP_FRAME") &&
         !is_frame_of_type(newer, "DUMMY_FRAME");
}

/// Returns the block that `find` gives and the local blocks around it, innermost first. GDB raises
/// a RuntimeError where there is no debug information.
std::vector<Py> blocks_outwards(const auto& find) {
  std::vector<Py> blocks;
  for (Py block = attempt(find, PyExc_RuntimeError).value_or(Py::none());
       !block.is_none() && !block.attr("is_static").truth() && !block.attr("is_global").truth();
       block = block.attr("superblock"))
    blocks.push_back(block);
  return blocks;
}

/// `located` is a gdb.Symbol or a gdb.Symtab_and_line.
std::string source_file_of(const Py& located) {
  const Py symtab = located.attr("symtab");
  return symtab.is_none() ? "" : decoded([&] { return symtab.call("fullname"); });
}

int source_line_of(const Py& located) { return static_cast<int>(located.attr("line").integer()); }

bool is_c_family_file(std::string_view path) {
  constexpr std::array<std::string_view, 11> others{"for", "ftn", "rs", "go",  "adb", "ads",
                                                    "d",   "pas", "pp", "zig", "f"};
  if (!has_text(path, ".")) return true;
  const std::string extension = keyword(path.substr(path.rfind('.') + 1));
  const bool is_fortran =
      extension.starts_with('f') && has_only(extension.substr(1), decimal_digits);
  return !is_fortran && std::ranges::count(others, extension) == 0;
}

/// The producer holds the compiler's flags, of which the last `-O` counts.
bool is_optimizing(std::string_view producer) {
  bool is_optimized = false;
  while (skip_past(producer, " -O")) is_optimized = take_word(producer) != "0";
  return is_optimized;
}

/// GDB searches all the registers for a name, which would take a twentieth of a small print.
const Py& stack_register_of(const Py& architecture) {
  static auto& known = *new std::pair(Py::none(), Py::none());
  if (known.first.get() != architecture.get()) {
    const Py found = architecture.call("registers").call("find", "rsp");
    known = {architecture, found.is_none() ? Py::of("sp") : found};
  }
  return known.second;
}

Declaration to_declaration(const Py& symbol) {
  using Kind = Declaration::Kind;
  const bool is_static = symbol.attr("addr_class").compare(Py_EQ, gdb().attr("SYMBOL_LOC_STATIC"));
  const Kind local_kind = is_static ? Kind::static_local : Kind::local;
  // After GCC's link-time optimisation, GDB looks the file up in the wrong table.
  const bool is_lto = has_text(name_in(symbol.attr("symtab"), "producer"), "GIMPLE");
  return {name_in(symbol, "print_name"),
          symbol.attr("is_argument").truth() ? Kind::argument : local_kind,
          is_lto ? "" : source_file_of(symbol), source_line_of(symbol)};
}

/// Returns the block's arguments and then its variables, each in the order of their lines.
std::vector<Py> variables_of_block(const Py& block) {
  std::multimap<std::pair<bool, int>, Py> sorted;
  for (const Py& symbol : block.items()) {
    const bool is_argument = symbol.attr("is_argument").truth();
    if (is_argument || symbol.attr("is_variable").truth())
      sorted.emplace(std::pair(!is_argument, source_line_of(symbol)), symbol);
  }
  std::vector<Py> variables;
  variables.reserve(sorted.size());
  for (const auto& [order, symbol] : sorted) variables.push_back(symbol);
  return variables;
}

struct FunctionEntry {
  std::string name;
  Address address = 0;

  static FunctionEntry of(const Py& function) {
    if (function.is_none()) return {};
    return {name_in(function, "print_name"), address_or_zero(function.call("value"))};
  }
  bool operator==(const FunctionEntry&) const = default;
};

class GdbFrame : public Frame {
 public:
  /// Returns null if `find` fails or gives None.
  static std::unique_ptr<Frame> found_by(const auto& find) {
    const auto make = [&]() -> std::unique_ptr<Frame> {
      const Py frame = find();
      return frame.is_none() ? nullptr : std::make_unique<GdbFrame>(frame);
    };
    return attempt(make).value_or(nullptr);
  }

  explicit GdbFrame(const Py& frame)
      : frame_(frame), real_frame_(frame), point_{frame.call("pc").number(), is_calling(frame), 0} {
    for (; is_frame_of_type(real_frame_, "INLINE_FRAME"); ++point_.inline_depth) {
      const Py older = real_frame_.call("older");
      if (older.is_none()) break;
      real_frame_ = older;
    }
  }

  Point point() override { return point_; }

  Build build() override {
    const Py function = frame_.call("function");
    if (function.is_none()) return {};
    const Py symtab = function.attr("symtab");
    // A separate file of debug information has an owner, which is the binary itself.
    const Py objfile = symtab.attr("objfile");
    const Py owner = objfile.attr("owner");
    const std::vector<Py> blocks = function_blocks();
    return {name_in(owner.is_none() ? objfile : owner, "filename"),
            is_c_family_file(name_in(symtab, "filename")),
            is_optimizing(name_in(symtab, "producer")),
            blocks.empty() ? 0 : blocks.back().attr("end").number()};
  }

  Address stack_pointer() override {
    const auto read = [&] {
      return frame_.call("read_register", stack_register_of(frame_.call("architecture"))).number();
    };
    // A trace frame may have no registers.
    return attempt(read, PyExc_ValueError).value_or(0);
  }

  AddressRange stack() override {
    // `info frame` would print the arguments, and so call our printer again.
    const std::string id = frame_.text();
    std::string_view rest = id;
    return {stack_pointer(), skip_past(rest, "stack=") ? take_hex(rest).value_or(0) : 0};
  }

  std::unique_ptr<Frame> caller() override {
    return found_by([&] { return frame_.call("older"); });
  }

  std::vector<Declaration> declarations() override {
    std::vector<Declaration> all;
    for (const Py& symbol : variables()) all.push_back(to_declaration(symbol));
    return all;
  }

  std::optional<Value> value_of(size_t declaration) override {
    if (declaration >= variables().size()) return std::nullopt;
    const auto read = [&] {
      const Py& symbol = variables()[declaration];
      Value value = to_value(symbol.call("value", frame_));
      if (may_lack_last_piece(value) && is_selected() &&
          lacks_last_piece(name_in(symbol, "name"), *value.type, current_address()))
        value.origin = Value::Origin::optimized_out;
      return std::optional(value);
    };
    return attempt(read, PyExc_UnicodeDecodeError).value_or(std::nullopt);
  }

  Place place_of(size_t declaration) override {
    if (declaration >= variables().size() || !is_selected()) return {};
    const Py& symbol = variables()[declaration];
    return {location_of(name_in(symbol, "name"), current_address()),
            !name_in(symbol.attr("symtab"), "producer").starts_with("GNU ")};
  }

  std::vector<InlineLevel> levels_at(Address address) override {
    const Py progspace = gdb().call("current_progspace");
    Py located = progspace.call("find_pc_line", address);
    std::vector<InlineLevel> levels;
    const auto add_level = [&](const Py& block, const Py& function) {
      // The block of a lambda or an OpenMP region is nested in another function's, like that of an
      // inlined call. The block of a function that has a cold part may start with that part.
      const FunctionEntry entry = FunctionEntry::of(function);
      const bool is_inlined = entry != real_function();
      levels.insert(levels.begin(),
                    {entry.name, is_inlined ? block.attr("start").number() : entry.address,
                     source_file_of(located), source_line_of(located)});
      located = function;  // The symbol of an inlined function has the line of its call.
      return is_inlined;
    };
    for (const Py& block :
         blocks_outwards([&] { return progspace.call("block_for_pc", address); })) {
      const Py function = block.attr("function");
      if (function.is_none()) continue;
      if (!attempt([&] { return add_level(block, function); }, PyExc_RuntimeError).value_or(false))
        break;
    }
    return levels;
  }

  std::vector<AssemblyLine> disassemble_from(Address address) override {
    return disassemble(frame_, address, 8);
  }
  std::vector<AssemblyLine> disassemble_function() override {
    return disassemble_function_at(frame_, current_address());
  }

 private:
  bool is_selected() const { return frame_.compare(Py_EQ, gdb().call("selected_frame")); }
  Address current_address() const { return point_.pc - (point_.is_caller ? 1 : 0); }

  /// Returns the blocks from the pc out to that of the frame's function.
  std::vector<Py> function_blocks() const {
    std::vector<Py> blocks = blocks_outwards([&] { return frame_.call("block"); });
    const auto outermost = std::ranges::find_if(
        blocks, [](const Py& block) { return !block.attr("function").is_none(); });
    if (outermost != blocks.end()) blocks.erase(outermost + 1, blocks.end());
    return blocks;
  }

  const std::vector<Py>& variables() {
    if (variables_) return *variables_;
    std::vector<Py> all;
    for (const Py& block : function_blocks()) {
      const std::vector<Py> own = variables_of_block(block);
      all.insert(all.begin(), own.begin(), own.end());
    }
    return variables_.emplace(std::move(all));
  }

  const FunctionEntry& real_function() {
    if (!real_function_) real_function_ = FunctionEntry::of(real_frame_.call("function"));
    return *real_function_;
  }

  Py frame_;
  Py real_frame_;  // the frame that this one is inlined in, or this one
  Point point_;
  std::optional<std::vector<Py>> variables_;
  std::optional<FunctionEntry> real_function_;
};

}  // namespace

std::vector<SourceLine> GdbSymbols::source_lines_at(Address address) {
  const Py progspace = gdb().call("current_progspace");
  Py located = progspace.call("find_pc_line", address);
  std::vector<SourceLine> lines;
  for (const Py& block : blocks_outwards([&] { return progspace.call("block_for_pc", address); })) {
    const Py function = block.attr("function");
    if (function.is_none()) continue;
    if (source_line_of(located) != 0)
      lines.push_back(
          {source_file_of(located), source_line_of(located), name_in(function, "print_name")});
    located = function;  // The symbol of an inlined function has the line of its call.
  }
  return lines;
}

std::unique_ptr<Frame> GdbFrames::frame() {
  return GdbFrame::found_by([] { return gdb().call("selected_frame"); });
}

std::vector<std::string> GdbFrames::files_on_stack() {
  std::vector<std::string> files;
  for (Py frame = gdb().call("newest_frame"); !frame.is_none(); frame = frame.call("older"))
    files.push_back(library_at(frame.call("pc").number()));
  return files;
}

}  // namespace tensorpeek
