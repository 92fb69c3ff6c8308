// Each method calls its namesake in tensorpeek_host/frames.py.

#include "plugin/gdb/gdb_debugger.h"

namespace tensorpeek {
namespace {

class GdbFrame : public Frame {
 public:
  /// `description` is None, or the Python frame and the fields of its Point.
  static std::unique_ptr<Frame> of(const Py& host, const Py& description) {
    return description.is_none() ? nullptr : std::make_unique<GdbFrame>(host, description);
  }

  GdbFrame(const Py& host, const Py& description)
      : host_(host),
        frame_(description[0]),
        point_{description[1].number(), description[2].truth(), description[3].number()} {}

  Point point() override { return point_; }

  Build build() override {
    const Py build = frame_.call("build");
    return {build[0].text(), build[1].truth(), build[2].truth(), build[3].truth(),
            build[4].number()};
  }

  Address stack_pointer() override { return frame_.call("stack_pointer").number(); }
  AddressRange stack() override { return {stack_pointer(), frame_.call("stack_end").number()}; }

  std::unique_ptr<Frame> caller() override { return of(host_, frame_.call("caller")); }

  std::vector<Declaration> declarations() override {
    std::vector<Declaration> all;
    for (const Py& one : frame_.call("declarations").items()) {
      all.push_back({one[0].text(), static_cast<Declaration::Kind>(one[1].number()), one[2].text(),
                     static_cast<int>(one[3].number())});
    }
    return all;
  }

  std::optional<Value> value_of(size_t declaration) override {
    const Py value = frame_.call("value_of", declaration);
    return value.is_none() ? std::nullopt : std::optional(to_value(host_, value));
  }

  std::vector<InlineLevel> levels_at(Address address) override {
    std::vector<InlineLevel> levels;
    for (const Py& level : frame_.call("levels_at", address).items()) {
      levels.push_back({level[0].text(), level[1].number(), level[2].text(),
                        static_cast<int>(level[3].number())});
    }
    return levels;
  }

  std::vector<AssemblyLine> disassemble_from(Address address) override {
    return lines_of(frame_.call("disassemble_from", address));
  }
  std::vector<AssemblyLine> disassemble_function() override {
    return lines_of(frame_.call("disassemble_function"));
  }

 private:
  static std::vector<AssemblyLine> lines_of(const Py& listing) {
    std::vector<AssemblyLine> lines;
    for (const Py& line : listing.items())
      lines.push_back({line[0].number(), static_cast<int>(line[1].number()), line[2].text()});
    return lines;
  }

  Py host_, frame_;
  Point point_;
};

}  // namespace

std::unique_ptr<Frame> GdbDebugger::frame() {
  return GdbFrame::of(host_, host_.call("selected_frame"));
}

}  // namespace tensorpeek
