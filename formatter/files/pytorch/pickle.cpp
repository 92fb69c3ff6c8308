#include "formatter/files/pytorch/pickle.h"

#include "formatter/files/reader.h"

namespace tensorpeek {
namespace {

const PickleValue no_pickle_value;

/// The names are those of Python's `pickletools`.
enum class Opcode : uint8_t {
  mark = '(',
  empty_tuple = ')',
  stop = '.',
  pop = '0',
  pop_mark = '1',
  binbytes = 'B',
  short_binbytes = 'C',
  binfloat = 'G',
  binint = 'J',
  binint1 = 'K',
  binint2 = 'M',
  none = 'N',
  binpersid = 'Q',
  reduce = 'R',
  binstring = 'T',
  short_binstring = 'U',
  binunicode = 'X',
  empty_list = ']',
  append = 'a',
  build = 'b',
  global = 'c',
  appends = 'e',
  binget = 'h',
  long_binget = 'j',
  binput = 'q',
  long_binput = 'r',
  setitem = 's',
  tuple = 't',
  setitems = 'u',
  empty_dict = '}',
  proto = 0x80,
  newobj = 0x81,
  tuple1 = 0x85,
  tuple2 = 0x86,
  tuple3 = 0x87,
  newtrue = 0x88,
  newfalse = 0x89,
  long1 = 0x8a,
  long4 = 0x8b,
  short_binunicode = 0x8c,
  binunicode8 = 0x8d,
  binbytes8 = 0x8e,
  empty_set = 0x8f,
  additems = 0x90,
  frozenset = 0x91,
  newobj_ex = 0x92,
  stack_global = 0x93,
  memoize = 0x94,
  frame = 0x95,
  bytearray8 = 0x96,
};

class Unpickler {
 public:
  explicit Unpickler(FileCursor& cursor) : cursor_(cursor), budget_(cursor.file().name()) {}

  Result<std::shared_ptr<const Pickle>> run() {
    while (pickle_->root == nullptr) {
      // An opcode adds at most one pointer, to the stack or the memo, and may move it to a list.
      TRY(budget_.spend(2 * sizeof(void*)));
      opcode_offset_ = cursor_.offset();
      TRY(step(TRY(cursor_.number<Opcode>())));
    }
    return pickle_;
  }

 private:
  using Kind = PickleValue::Kind;
  using Items = std::vector<const PickleValue*>;
  static constexpr size_t longest_string = 4096;

  Result<void> step(Opcode opcode) {
    using enum Opcode;
    switch (opcode) {
      case proto:
        return cursor_.skip(1);
      case frame:
        return cursor_.skip(8);
      case stop:
        pickle_->root = TRY(take());
        return {};
      case mark:
        marks_.push_back(stack_.size());
        return {};
      case pop:
        return drop(1);
      case pop_mark:
      case additems:
        return drop(TRY(count_to_mark()));
      case frozenset:
        TRY(drop(TRY(count_to_mark())));
        return push({});

      case none:
      case empty_set:
        return push({});
      case newtrue:
        return push({.kind = Kind::boolean, .number = 1});
      case newfalse:
        return push({.kind = Kind::boolean});
      case binint:
        return push({.kind = Kind::integer, .number = TRY(cursor_.number<int32_t>())});
      case binint1:
        return push({.kind = Kind::integer, .number = TRY(cursor_.number<uint8_t>())});
      case binint2:
        return push({.kind = Kind::integer, .number = TRY(cursor_.number<uint16_t>())});
      case long1:
        return push_long(TRY(operand(1)));
      case long4:
        return push_long(TRY(operand(4)));
      case binfloat:
        return push({.kind = Kind::real,
                     .number = static_cast<int64_t>(__builtin_bswap64(TRY(operand(8))))});
      case short_binstring:
      case short_binunicode:
        return push_string(TRY(operand(1)));
      case binstring:
      case binunicode:
        return push_string(TRY(operand(4)));
      case binunicode8:
        return push_string(TRY(operand(8)));
      case short_binbytes:
        return push_skipped(TRY(operand(1)));
      case binbytes:
        return push_skipped(TRY(operand(4)));
      case binbytes8:
      case bytearray8:
        return push_skipped(TRY(operand(8)));

      case empty_dict:
        return push({.kind = Kind::dict, .has_keys = true});
      case empty_list:
      case empty_tuple:
        return push_tuple(0);
      case tuple1:
        return push_tuple(1);
      case tuple2:
        return push_tuple(2);
      case tuple3:
        return push_tuple(3);
      case tuple:
        return push_tuple(TRY(count_to_mark()));
      case append:
        return extend(1, false);
      case appends:
        return extend(TRY(count_to_mark()), false);
      case setitem:
        return extend(2, true);
      case setitems:
        return extend(TRY(count_to_mark()), true);

      case binput:
        return remember(TRY(operand(1)));
      case long_binput:
        return remember(TRY(operand(4)));
      case memoize:
        return remember(memo_.size());
      case binget:
        return recall(TRY(operand(1)));
      case long_binget:
        return recall(TRY(operand(4)));

      case global: {
        const std::string module = TRY(line());
        return push_global(module, TRY(line()));
      }
      case stack_global: {
        const Items names = TRY(take(2));
        return push_global(names[0]->text, names[1]->text);
      }
      case newobj_ex:
        TRY(drop(1));
        return push_object();
      case newobj:
      case reduce:
        return push_object();
      case build:
        return set_state();
      case binpersid:
        return push({.kind = Kind::persistent, .arguments = TRY(take())});
    }
    return malformed(fmt::format("opcode {:#04x}", static_cast<int>(opcode)));
  }

  Failure malformed(std::string_view found) const {
    return damaged(cursor_.file(), "a pickle of protocol 2 to 5",
                   fmt::format("{} at byte {}", found, opcode_offset_));
  }

  Result<uint64_t> operand(int size) { return cursor_.number<uint64_t>(size); }

  Result<std::string> line() {
    std::string text;
    for (char c = 0; (c = TRY(cursor_.number<char>())) != '\n'; text += c) {
      if (text.size() == longest_string) return malformed("a name without an end");
    }
    return text;
  }

  /// The values under the last mark are out of reach until it is removed.
  Result<void> check_depth(size_t count) const {
    if (count <= stack_.size() - (marks_.empty() ? 0 : marks_.back())) return {};
    return malformed("an opcode with too few values");
  }

  /// Removes the last mark, and returns the number of values above it.
  Result<size_t> count_to_mark() {
    if (marks_.empty()) return malformed("an opcode without its mark");
    const size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return count;
  }

  Result<PickleValue*> top() const {
    TRY(check_depth(1));
    return stack_.back();
  }

  Result<Items> take(size_t count) {
    TRY(check_depth(count));
    Items items(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }

  Result<const PickleValue*> take() { return TRY(take(1)).front(); }

  Result<void> drop(size_t count) {
    TRY(take(count));
    return {};
  }

  Result<void> push(PickleValue value) {
    TRY(budget_.spend(sizeof value + value.text.size()));
    stack_.push_back(&pickle_->values.emplace_back(std::move(value)));
    return {};
  }

  Result<void> push_skipped(uint64_t size) {
    TRY(cursor_.skip(size));
    return push({});
  }

  Result<void> push_long(uint64_t size) {
    if (size > sizeof(int64_t)) return push_skipped(size);
    const int spare_bits = static_cast<int>(64 - (8 * size)) % 64;
    const auto at_top = static_cast<int64_t>(TRY(operand(static_cast<int>(size))) << spare_bits);
    return push({.kind = Kind::integer, .number = at_top >> spare_bits});
  }

  Result<void> push_string(uint64_t size) {
    if (size > longest_string) return push_skipped(size);
    return push({.kind = Kind::string,
                 .text = std::string(TRY(cursor_.bytes(static_cast<int64_t>(size))))});
  }

  Result<void> push_global(const std::string& module, const std::string& name) {
    return push({.kind = Kind::global, .text = module + '.' + name});
  }

  Result<void> push_tuple(size_t count) {
    Items items = TRY(take(count));
    return push({.kind = Kind::sequence, .items = std::move(items)});
  }

  Result<void> push_object() {
    const Items call = TRY(take(2));
    return push({.kind = Kind::object, .callable = call[0], .arguments = call[1]});
  }

  Result<void> set_state() {
    const PickleValue* state = TRY(take());
    TRY(top())->state = state;
    return {};
  }

  Result<void> extend(size_t count, bool has_keys) {
    const Items items = TRY(take(count));
    PickleValue& container = *TRY(top());
    if (container.kind == Kind::object && container.items.empty()) container.has_keys = has_keys;
    const bool takes_items = container.kind == Kind::object ||
                             container.kind == (has_keys ? Kind::dict : Kind::sequence);
    if (!takes_items || container.has_keys != has_keys || (has_keys && count % 2 != 0))
      return malformed("items that do not suit their container");
    container.items.insert(container.items.end(), items.begin(), items.end());
    return {};
  }

  Result<void> remember(uint64_t index) {
    if (index >= memo_.size()) {
      TRY(budget_.spend((index - memo_.size()) * sizeof(void*)));
      memo_.resize(index + 1);
    }
    memo_[index] = TRY(top());
    return {};
  }

  Result<void> recall(uint64_t index) {
    if (index >= memo_.size() || memo_[index] == nullptr)
      return malformed("a reference to nothing");
    stack_.push_back(memo_[index]);
    return {};
  }

  FileCursor& cursor_;
  MemoryBudget budget_;
  int64_t opcode_offset_ = 0;
  std::shared_ptr<Pickle> pickle_ = std::make_shared<Pickle>();
  std::vector<PickleValue*> stack_, memo_;
  std::vector<size_t> marks_;
};

}  // namespace

const PickleValue& PickleValue::item(size_t index) const {
  return index < items.size() ? *items[index] : no_pickle_value;
}

const PickleValue& PickleValue::find(std::string_view key) const {
  for (size_t i = 0; has_keys && i < items.size(); i += 2) {
    if (items[i]->text == key) return *items[i + 1];
  }
  return no_pickle_value;
}

const PickleValue& PickleValue::argument(size_t index) const {
  return arguments != nullptr ? arguments->item(index) : no_pickle_value;
}

std::string_view PickleValue::maker() const {
  return (callable != nullptr && callable->kind == Kind::global ? *callable : no_pickle_value).text;
}

Result<std::shared_ptr<const Pickle>> parse_pickle(FileCursor& cursor) {
  return Unpickler(cursor).run();
}

}  // namespace tensorpeek
