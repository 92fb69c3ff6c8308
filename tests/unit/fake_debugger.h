// A debugger whose program is a few blocks of memory, for testing the core by itself.
#pragma once

#include <cstring>
#include <map>

#include "plugin/commands/session.h"
#include "plugin/tensor/sources/storage.h"
#include "plugin/views/display.h"

namespace tensorpeek {

struct FakeType : Type {
  using Type::Type;

  std::vector<Field> members;
  TypePtr pointee;
  std::map<size_t, TypePtr> arguments;

  std::vector<Field> load_fields() const override { return members; }
  TypePtr load_target() const override { return pointee; }
  TypePtr load_template_argument(size_t index) const override {
    return arguments.contains(index) ? arguments.at(index) : nullptr;
  }
};

/// A frame with no code, whose variables are all alive.
class FakeFrame : public Frame {
 public:
  explicit FakeFrame(const std::map<std::string, Value>& variables) : variables_(variables) {}

  Point point() override { return {}; }
  Build build() override { return {}; }
  Address stack_pointer() override { return 0; }
  AddressRange stack() override { return {}; }
  std::unique_ptr<Frame> caller() override { return nullptr; }
  std::vector<Declaration> declarations() override {
    std::vector<Declaration> all;
    all.reserve(variables_.size());
    for (const auto& [name, value] : variables_) all.push_back({name, Declaration::Kind::local});
    return all;
  }
  std::optional<Value> value_of(size_t declaration) override {
    return std::next(variables_.begin(), static_cast<int>(declaration))->second;
  }
  Place place_of(size_t /*declaration*/) override { return {}; }
  std::vector<InlineLevel> levels_at(Address /*address*/) override { return {}; }
  std::vector<AssemblyLine> disassemble_from(Address /*address*/) override { return {}; }
  std::vector<AssemblyLine> disassemble_function() override { return {}; }

 private:
  const std::map<std::string, Value>& variables_;
};

class FakeDebugger : public Memory, public Symbols, public Frames, public Control, public Console {
 public:
  std::map<Address, Bytes> memory;
  std::map<std::string, Value> variables;
  std::map<std::string, Address> symbols;
  size_t reads = 0, bytes_read = 0;
  Session session;

  const Debugger jobs{*this, *this, *this, *this, *this};

  Program program() { return session.program(jobs); }

  Result<std::string> command(std::string_view name, std::string_view line) {
    return TRY(Request(session, jobs).run(name, line)).text;
  }

  template <class T>
  void store(Address address, const std::vector<T>& values) {
    const auto bytes = std::as_bytes(std::span(values));
    memory[address].assign(bytes.begin(), bytes.end());
  }

  ProcessInfo process() override { return {ProcessInfo::Kind::core}; }
  Result<Value> evaluate(const std::string& expression, bool /*may_call*/) override {
    if (!variables.contains(expression)) return fail("no such variable");
    return variables.at(expression);
  }
  TypePtr find_type(const std::string& /*name*/) override { return nullptr; }
  std::vector<Address> find_symbol(const std::string& name,
                                   const std::string& /*library*/) override {
    return symbols.contains(name) ? std::vector{symbols.at(name)} : std::vector<Address>();
  }
  std::vector<std::string> loaded_files() override { return {}; }
  bool read(Address address, std::span<std::byte> into) override {
    ++reads;
    bytes_read += into.size();
    auto block = memory.upper_bound(address);
    if (block == memory.begin()) return false;
    const auto& [start, bytes] = *--block;
    if (address - start > bytes.size() || into.size() > bytes.size() - (address - start))
      return false;
    std::copy_n(bytes.data() + (address - start), into.size(), into.data());
    return true;
  }
  std::optional<Region> region_at(Address /*address*/) override { return std::nullopt; }
  int terminal_width() override { return 30; }
  bool has_terminal() override { return false; }
  void announce(std::string_view /*text*/) override {}
  bool is_interrupted() override { return false; }
  std::unique_ptr<Frame> frame() override { return nullptr; }
  Symbol symbol_at(Address /*address*/) override { return {}; }
  std::vector<Region> regions() override { return {}; }
  Result<Breakpoint> add_breakpoint(const std::string& /*location*/,
                                    const std::string& /*test*/) override {
    return fail("there is no program");
  }
  Result<Watchpoints> add_watchpoints(const WatchedMemory& /*memory*/, int /*key*/,
                                      const std::string& /*text*/) override {
    return fail("there is no program");
  }
  std::vector<std::string> files_on_stack() override { return {}; }
  bool write(Address /*address*/, std::span<const std::byte> /*bytes*/) override {
    throw std::logic_error("looking must not write");
  }
  Result<uint64_t> call(Address /*function*/, std::span<const uint64_t> /*arguments*/,
                        std::chrono::seconds /*timeout*/) override {
    throw std::logic_error("looking must not call");
  }
};

/// A row-major tensor of these values, held outside any program.
template <class T>
Descriptor tensor_of(std::string_view dtype_name, Shape shape, const std::vector<T>& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {.dtype = &dtype(dtype_name),
          .layout = Layout::row_major(std::move(shape)),
          .source = in_debugger(std::make_shared<Bytes>(bytes.begin(), bytes.end()))};
}

inline std::string shown(const Descriptor& tensor, const Options& options = {},
                         Form form = Form::full) {
  FakeDebugger debugger;
  const auto valid = validate(debugger.program(), tensor);
  if (!valid) return valid.error().message;
  if (form == Form::full)
    return full_form(debugger.program(), *valid, options, DeviceAccess::read).text();
  return one_line_form(debugger.program(), *valid, options, DeviceAccess::read);
}

/// The full form without its header.
inline std::string body(const Descriptor& tensor, const Options& options = {}) {
  const std::string text = shown(tensor, options);
  return text.substr(text.find('\n') + 1);
}

}  // namespace tensorpeek
