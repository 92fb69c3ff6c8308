#include "plugin/expressions/collection.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "formatter/base/text.h"
#include "plugin/expressions/buffer.h"
#include "plugin/expressions/ggml_collection.h"
#include "plugin/expressions/objects.h"
#include "plugin/expressions/operand.h"
#include "plugin/libraries/describe.h"
#include "plugin/libraries/holders.h"
#include "plugin/libraries/libtorch/module.h"
#include "plugin/libraries/type_erased.h"
#include "plugin/runtime/containers.h"
#include "plugin/runtime/maps.h"
#include "plugin/runtime/pointer_like.h"
#include "plugin/runtime/variants.h"

namespace tensorpeek {
namespace {

constexpr size_t most_collected = 100'000;
constexpr int deepest_collected = 32;
constexpr size_t suggested_keys = 5;

std::string child_name(const std::string& parent, std::string_view key) {
  return parent.empty() ? std::string(key) : fmt::format("{}.{}", parent, key);
}

Result<Object> target_of(const Object& object) {
  if (is_sequence(object.type())) return fail("a container");
  return is_module_holder(object.type()) ? held_module(object) : pointee(object);
}

class Collector {
 public:
  Collection found;

  Result<void> add(const Object& outer, const std::string& name, int depth) {
    if (++visited_ > 10 * most_collected || found.size() >= most_collected ||
        depth > deepest_collected)
      return fail("it has over {} tensors, or is nested over {} deep: pick a part of it",
                  most_collected, deepest_collected);
    const Type& type = outer.type();
    if (type.is_union() || (type.kind() < Type::Kind::pointer)) return {};
    if (type.kind() == Type::Kind::reference) return add(TRY(outer.dereference()), name, depth + 1);
    if (const auto box = opened(outer); box && is_box(box->type())) {
      const Object inner = TRY(unboxed(*box));
      if (!is_ivalue(inner.type())) return add_parts(inner, name, depth + 1);
      if (!unwrap_type_erased(inner)) return {};
    }
    if (depth > 0 && acts_as_tensor(outer, {})) {
      // An optional that is empty, or a null pointer, is a tensor that is not there.
      const auto object = opened(outer).and_then(unwrap_pointer);
      if (!object || (object->type().kind() == Type::Kind::pointer && object->integer() == 0))
        return {};
      found.push_back(
          {name, [object = *object, name] { return describe_operand(object, name, {}, true); }});
      return {};
    }
    // A raw pointer in a member may be to anything, or back to its owner.
    if (type.kind() == Type::Kind::pointer && depth > 0) return {};
    if (const auto inner = target_of(outer)) {
      const bool is_new = entered_.emplace(inner->value().address, inner->type().name()).second;
      const Result<void> added = is_new ? add(*inner, name, depth + 1) : Result<void>();
      if (is_new) entered_.erase({inner->value().address, inner->type().name()});
      return added;
    }
    return add_parts(TRY(outer.alive()), name, depth + 1);
  }

 private:
  Result<void> add_parts(const Object& object, const std::string& name, int depth) {
    const Type& type = object.type();
    if (const auto module = as_torch_module(object)) {
      for (const auto& [key, tensor] : TRY(state_of_module(object.program(), *module)))
        found.push_back({child_name(name, key), [tensor = tensor] { return describe(tensor); }});
    } else if (is_ggml_collection(type.name())) {
      for (auto& [key, open] :
           TRY(ggml_collection(object.program(), type.name(), TRY(object.address()))))
        found.push_back({child_name(name, key), std::move(open)});
    } else if (has_items(type) && !is_pair(type)) {
      for (const auto& [key, value] : TRY(items_of(object, 10 * most_collected))) {
        const auto* text = std::get_if<std::string>(&key);
        TRY(add(value, child_name(name, text != nullptr ? *text : key_text(key)), depth));
      }
    } else if (is_sequence(type)) {
      const Sequence sequence = TRY(as_sequence(object));
      for (int64_t i = 0; i < sequence.size; ++i)
        TRY(add(TRY(sequence.at(i)), child_name(name, std::to_string(i)), depth));
    } else if (!type.family().starts_with("std::") || is_pair(type)) {
      for (const Field& field : type.fields())
        TRY(add(object.part(field.offset, field.type),
                field.name.empty() ? name : child_name(name, field.name), depth));
    }
    return {};
  }

  size_t visited_ = 0;
  std::set<std::pair<Address, std::string>> entered_;
};

/// Levenshtein's distance, over the starts of the two.
size_t edit_distance(std::string_view a, std::string_view b) {
  constexpr size_t longest = 128;
  a = a.substr(0, longest);
  b = b.substr(0, longest);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j)
      row[j] = std::min(
          {row[j - 1] + 1, row[j] + 1, std::exchange(diagonal, row[j]) + (c == b[j - 1] ? 0 : 1)});
  }
  return row.back();
}

std::string quoted_keys(std::vector<std::string_view> keys) {
  keys.resize(std::min(keys.size(), suggested_keys));
  std::string text;
  for (const std::string_view key : keys)
    text += fmt::format("{}\"{}\"", text.empty() ? "" : ", ", printable(key));
  return text;
}

}  // namespace

Result<Collection> collection_in(const Object& object) {
  Collector collector;
  TRY(collector.add(object, "", 0));
  return std::move(collector.found);
}

Result<Collection> under_key(const Collection& collection, std::string_view key) {
  Collection exact;
  Collection nested;
  for (const auto& [name, open] : collection) {
    if (name == key) exact.push_back({"", open});
    if (name.size() > key.size() && name.starts_with(key) && name[key.size()] == '.')
      nested.push_back({name.substr(key.size() + 1), open});
  }
  if (exact.size() > 1)
    return fail("{} tensors have the name \"{}\"", exact.size(), printable(key));
  if (!exact.empty() || !nested.empty()) return exact.empty() ? nested : exact;

  // A name that contains the key comes first, as a prefix such as `model.` is easy to forget.
  std::vector<std::tuple<bool, size_t, std::string_view>> ranked;
  ranked.reserve(collection.size());
  for (const auto& [name, open] : collection)
    ranked.emplace_back(name.find(key) == npos, edit_distance(name, key), name);
  std::ranges::sort(ranked);
  std::vector<std::string_view> nearest;
  nearest.reserve(ranked.size());
  for (const auto& entry : ranked) nearest.push_back(std::get<2>(entry));
  return fail("there is no key \"{}\" among its {}: the nearest are {}", printable(key),
              collection.size(), quoted_keys(nearest));
}

Result<Descriptor> only_tensor(const Collection& collection) {
  if (collection.size() == 1) return collection[0].open();
  if (collection.empty()) return fail("it holds no tensors");
  std::vector<std::string_view> keys;
  keys.reserve(collection.size());
  for (const NamedTensor& tensor : collection) keys.emplace_back(tensor.name);
  return fail("it holds {} tensors: pick one with its key in brackets, among {}{}", keys.size(),
              quoted_keys(keys),
              keys.size() > suggested_keys ? " and the others that 'tensor list' shows" : "");
}

}  // namespace tensorpeek
