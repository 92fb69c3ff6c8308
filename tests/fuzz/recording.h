// Real programs, as recorder.py saw them in GDB: their types, and the memory that was read.
#pragma once

#include <map>
#include <set>

#include "plugin/commands/command.h"
#include "tests/unit/fake_debugger.h"

namespace tensorpeek {

struct Recording {
  std::string name;
  std::map<std::string, Value> values;  // by expression
  std::map<std::string, TypePtr> types;
  std::map<std::string, std::vector<Address>> symbols;
  std::map<Address, Bytes> pages;
  std::vector<std::string> operands;  // what `tensor print` was given
};

/// Sorted by name.
const std::vector<Recording>& all_recordings();

/// A recorded program, whose memory can be changed.
class Replay : public FakeDebugger {
 public:
  static constexpr Address page_size = 4096;

  /// Its session has the types of docs/own-types.toml.
  explicit Replay(const Recording& recording);

  /// If set, it gathers the words that are read: members, and the first of each run of elements.
  std::optional<std::set<Address>> words_read;
  /// If set, the pages near the recorded ones are mapped too, and hold only this word.
  std::optional<uint64_t> filler;

  /// The word at this aligned address, or 0.
  uint64_t word(Address address);
  void set_word(Address address, uint64_t word);
  void unmap_page_of(Address address);

  /// As `tensor print` would take the line.
  Result<Descriptor> tensor(std::string_view line);
  /// Whether it would show or copy so many elements that it rightly takes long, and much memory.
  bool is_slow(std::string_view command, std::string_view line);

  Result<Value> evaluate(const std::string& expression, bool may_call) override;
  TypePtr find_type(const std::string& name) override;
  std::vector<Address> find_symbol(const std::string& name, const std::string& library) override;
  bool read(Address address, std::span<std::byte> into) override;
  std::unique_ptr<Frame> frame() override;
  /// A command that could only end by Ctrl-C gets one.
  bool is_interrupted() override { return true; }

 private:
  /// Our own copy of the page that holds the address. It is empty if the page is not mapped.
  Bytes& page_of(Address address);

  const Recording& recording_;
};

}  // namespace tensorpeek
