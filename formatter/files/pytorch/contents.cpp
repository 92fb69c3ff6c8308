#include "formatter/files/pytorch/contents.h"

#include <algorithm>

namespace tensorpeek {
namespace {

using PickleKind = PickleValue::Kind;

bool is_number(const PickleValue& value) {
  return value.kind == PickleKind::boolean || value.kind == PickleKind::integer ||
         value.kind == PickleKind::real;
}

/// Whether the value is a list of numbers of one type, such as a history of losses.
bool is_number_list(const PickleValue& value) {
  const auto is_like_first = [&](const PickleValue* item) {
    return item->kind == value.item(0).kind;
  };
  return value.kind == PickleKind::sequence && is_number(value.item(0)) &&
         std::ranges::all_of(value.items, is_like_first);
}

/// Makes a tensor of a number, or of a list of numbers.
Result<FileTensor> tensor_of_numbers(const InputFile& file, const PickleValue& value) {
  const bool is_list = value.kind == PickleKind::sequence;
  const int64_t count = is_list ? std::ssize(value.items) : 1;
  const PickleKind kind = (is_list ? value.item(0) : value).kind;
  const DType& type = dtype(kind == PickleKind::boolean   ? "bool"
                            : kind == PickleKind::integer ? "int64"
                                                          : "float64");
  TRY(check_room_to_read(file.name(), count * type.block_bytes));
  std::string bytes(count * type.block_bytes, 0);
  for (int64_t i = 0; i < count; ++i)
    std::memcpy(&bytes[i * type.block_bytes], &(is_list ? value.item(i) : value).number,
                type.block_bytes);
  return stored_tensor(InputFile::in_memory(file.name(), std::move(bytes)), type,
                       Layout::row_major(is_list ? Shape{count} : Shape{}));
}

/// Whether the value is a call that only passes on its first argument.
bool is_wrapper(const PickleValue& value) {
  const std::string_view maker = value.maker();
  return maker.starts_with("torch._utils._rebuild_parameter") ||
         maker == "torch.nn.parameter.Parameter" || maker.starts_with("torch.jit._pickle.");
}

std::string key_text(const PickleValue& key) {
  if (key.kind == PickleKind::string) return key.text;
  if (key.kind == PickleKind::integer) return std::to_string(key.number);
  if (key.kind == PickleKind::boolean) return key.number != 0 ? "True" : "False";
  if (key.kind == PickleKind::real) return fmt::format("{}", std::bit_cast<double>(key.number));
  return "?";
}

class CheckpointWalk {
 public:
  explicit CheckpointWalk(Checkpoint checkpoint)
      : checkpoint_(std::make_shared<const Checkpoint>(std::move(checkpoint))),
        entries_(checkpoint_->file),
        budget_(checkpoint_->file.name()) {}

  Result<FileEntries> run() {
    TRY(visit(*checkpoint_->pickle->root, Scope::data));
    return entries_.take();
  }

 private:
  /// Numbers are listed only in plain data. In a module, keys are joined as `state_dict` joins
  /// them.
  enum class Scope : uint8_t { data, object, module };

  Result<void> visit(const PickleValue& value, Scope scope) {
    // A shared value is visited once for each path to it, and those may be exponentially many.
    TRY(spend_on(value));
    if (is_pickled_tensor(value) && !is_wrapper(value))
      return add(
          [checkpoint = checkpoint_, &value] { return read_pickled_tensor(*checkpoint, value); });
    if (is_number(value) || is_number_list(value)) {
      if (scope != Scope::data) return {};
      return add([checkpoint = checkpoint_, &value] {
        return tensor_of_numbers(checkpoint->file, value);
      });
    }
    if (std::ranges::count(ancestors_, &value) != 0) {
      // Objects often refer to their owners, whose tensors are listed already.
      if (scope != Scope::data) return {};
      return add([]() -> Result<FileTensor> {
        return fail("expected a tensor, found a container that holds itself: use a shorter path");
      });
    }
    constexpr size_t deepest = 200;
    if (ancestors_.size() == deepest) {
      return fail(
          "{} is nested too deeply: expected at most {} levels; save the tensors that you need by "
          "themselves",
          checkpoint_->file.name(), deepest);
    }
    ancestors_.push_back(&value);
    TRY(value.kind == PickleKind::object ? visit_object(value, scope) : visit_items(value, scope));
    ancestors_.pop_back();
    return {};
  }

  Result<void> visit_object(const PickleValue& object, Scope scope) {
    if (is_wrapper(object)) return visit(object.argument(0), scope);
    if (!object.items.empty()) return visit_items(object, scope);
    if (object.maker() == "collections.OrderedDict") {
      // Python 2 passed the items as a list of pairs.
      for (const PickleValue* pair : object.argument(0).items)
        TRY(visit_child(key_text(pair->item(0)), pair->item(1), scope));
      return {};
    }
    const Scope inner = std::max(scope, Scope::object);
    if (object.state == nullptr) return visit(*object.arguments, inner);
    if (object.maker().starts_with("__torch__.")) return visit_module({object.state}, scope);
    const PickleValue& state = *object.state;
    TRY(spend_on(state));
    if (state.find("_modules").kind == PickleKind::other) return visit(state, inner);
    return visit_module(
        {&state.find("_parameters"), &state.find("_buffers"), &state.find("_modules")}, scope);
  }

  Result<void> visit_module(std::initializer_list<const PickleValue*> parts, Scope scope) {
    if (scope != Scope::module) first_joined_ = keys_.size();
    for (const PickleValue* part : parts) TRY(visit(*part, Scope::module));
    if (scope != Scope::module) first_joined_ = SIZE_MAX;
    return {};
  }

  Result<void> visit_items(const PickleValue& container, Scope scope) {
    const size_t step = container.has_keys ? 2 : 1;
    for (size_t i = 0; i < container.items.size(); i += step) {
      TRY(visit_child(container.has_keys ? key_text(container.item(i)) : std::to_string(i),
                      container.item(i + step - 1), scope));
    }
    return {};
  }

  Result<void> visit_child(std::string key, const PickleValue& child, Scope scope) {
    TRY(budget_.spend(key.size()));
    keys_.push_back(std::move(key));
    TRY(visit(child, scope));
    keys_.pop_back();
    return {};
  }

  Result<void> spend_on(const PickleValue& value) {
    return budget_.spend(sizeof value + value.maker().size() +
                         (value.items.size() * sizeof(void*)));
  }

  Result<void> add(std::function<Result<FileTensor>()> open) {
    std::vector<std::string> path;
    for (size_t i = 0; i < keys_.size(); ++i) {
      if (i <= first_joined_) {
        path.push_back(keys_[i]);
      } else {
        path.back() += '.' + keys_[i];
      }
    }
    return entries_.add(std::move(path), std::move(open));
  }

  std::shared_ptr<const Checkpoint> checkpoint_;
  EntryList entries_;
  MemoryBudget budget_;
  std::vector<const PickleValue*> ancestors_;
  std::vector<std::string> keys_;
  /// The keys from this one on are in a module.
  size_t first_joined_ = SIZE_MAX;
};

}  // namespace

Result<FileEntries> list_checkpoint(Checkpoint checkpoint) {
  return CheckpointWalk(std::move(checkpoint)).run();
}

}  // namespace tensorpeek
