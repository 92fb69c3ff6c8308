#include "formatter/files/pytorch/tensor.h"

#include <algorithm>
#include <array>

#include "formatter/base/text.h"

namespace tensorpeek {
namespace {

constexpr std::string_view rebuild_tensor = "torch._utils._rebuild_tensor";

struct UnreadTensor {
  std::string_view maker, kind, advice;
};

constexpr auto unread_tensors = std::to_array<UnreadTensor>({
    {"._rebuild_sparse", "a sparse tensor", "save its to_dense()"},
    {"._rebuild_qtensor", "a quantised tensor", "save its dequantize()"},
    {"._rebuild_nested", "a nested tensor", "save its unbind()"},
    {"._rebuild_meta", "a meta tensor", "it has no elements to save"},
    {"numpy.", "a pickled NumPy array", "save torch.from_numpy() of it"},
});

Failure unread_tensor(std::string_view maker) {
  for (const UnreadTensor& unread : unread_tensors) {
    if (maker.find(unread.maker) != npos)
      return fail("expected a dense tensor, found {}: {}", unread.kind, unread.advice);
  }
  return fail("expected a plain tensor, found one made by {}: save it as a torch.Tensor",
              excerpt(maker));
}

std::optional<int64_t> pickled_count(const PickleValue& value) {
  if (value.kind != PickleValue::Kind::integer || value.number < 0) return std::nullopt;
  return value.number;
}

std::optional<Shape> pickled_counts(const PickleValue& tuple) {
  if (tuple.kind != PickleValue::Kind::sequence || tuple.items.size() > max_rank)
    return std::nullopt;
  Shape counts;
  for (const PickleValue* item : tuple.items) {
    if (!pickled_count(*item)) return std::nullopt;
    counts.push_back(item->number);
  }
  return counts;
}

Result<const DType*> torch_dtype(std::string_view name) {
  return parse_dtype(name).or_else(
      [&](const Error&) -> Result<const DType*> { return unread_dtype(name); });
}

Result<InputFile> storage_bytes(const Checkpoint& checkpoint, const PickleValue& storage) {
  const auto count = pickled_count(storage.argument(4));
  if (!count) return damaged(checkpoint.file, "the size of a storage", "something else");
  // Before PyTorch 0.4, a storage could be a part of another.
  if (storage.argument(5).kind != PickleValue::Kind::other)
    return fail("its storage is a view, as PyTorch 0.3 wrote them: load it and save it again");
  const InputFile bytes = TRY(checkpoint.storage(storage.argument(2).text));
  return dense_bytes(bytes, 0, *TRY(storage_dtype(storage)), {*count});
}

/// A key that is not known might change what the elements mean.
Result<void> apply_metadata(const PickleValue& metadata, FileTensor& tensor) {
  if (metadata.kind == PickleValue::Kind::other) return {};
  if (!metadata.has_keys) return fail("expected its metadata to be a dict: save its clone()");
  for (size_t i = 0; i < metadata.items.size(); i += 2) {
    const std::string& key = metadata.item(i).text;
    if ((key != "neg" && key != "conj") || metadata.item(i + 1).number != 1)
      return fail("expected only the bits neg and conj, found {}: save its clone()", excerpt(key));
    (key == "neg" ? tensor.is_negated : tensor.is_conjugated) = true;
  }
  return {};
}

Result<FileTensor> rebuild(const Checkpoint& checkpoint, std::string_view maker,
                           const PickleValue& arguments) {
  if (!maker.starts_with(rebuild_tensor)) return unread_tensor(maker);
  const std::string_view version = maker.substr(rebuild_tensor.size());
  const bool has_dtype = version == "_v3";
  const size_t metadata_index = has_dtype ? 7 : 6;
  if ((!version.empty() && version != "_v2" && !has_dtype) ||
      arguments.items.size() > metadata_index + 1)
    return unread_tensor(maker);

  const PickleValue& storage = arguments.item(0);
  const auto offset = pickled_count(arguments.item(1));
  const auto shape = pickled_counts(arguments.item(2));
  const auto strides = pickled_counts(arguments.item(3));
  if (!is_storage(storage) || !offset || !shape || !strides || shape->size() != strides->size())
    return damaged(checkpoint.file, "a storage, an offset, sizes and strides", "other arguments");
  if (storage.argument(1).text.starts_with("torch.Q")) return unread_tensor("._rebuild_qtensor");
  const DType* type = TRY(has_dtype ? torch_dtype(arguments.item(6).text) : storage_dtype(storage));
  FileTensor tensor = stored_tensor(TRY(storage_bytes(checkpoint, storage)), *type,
                                    {*shape, *strides, *offset}, checkpoint.order);
  TRY(apply_metadata(arguments.item(metadata_index), tensor));
  return tensor;
}

}  // namespace

bool is_storage(const PickleValue& value) {
  return value.kind == PickleValue::Kind::persistent && value.argument(0).text == "storage";
}

Result<const DType*> storage_dtype(const PickleValue& storage) {
  constexpr std::string_view suffix = "Storage";
  std::string_view name = storage.argument(1).text;
  if (!name.starts_with("torch.") || !name.ends_with(suffix)) return unread_dtype(name);
  name.remove_suffix(suffix.size());
  name.remove_prefix(name.rfind('.') + 1);
  // The elements of a quantised storage are never read, but their size is needed to pass them.
  if (name == "Untyped" || name.starts_with("QUInt")) return &dtype("uint8");
  if (name.starts_with("QInt")) name.remove_prefix(1);
  if (name == "ComplexHalf") return &dtype("complex32");
  if (name == "ComplexFloat") return &dtype("complex64");
  if (name == "ComplexDouble") return &dtype("complex128");
  return torch_dtype(name);
}

bool is_pickled_tensor(const PickleValue& value) {
  const std::string_view maker = value.maker();
  if (maker.starts_with("numpy."))
    return maker.ends_with("._reconstruct") || maker.ends_with("._frombuffer");
  return maker.starts_with("torch.") && maker.find("._rebuild_") != npos;
}

Result<FileTensor> read_pickled_tensor(const Checkpoint& checkpoint, const PickleValue& value) {
  const std::string_view maker = value.maker();
  // A state replaces what the call has made.
  if (value.state != nullptr) return unread_tensor(maker);
  if (!maker.starts_with("torch._tensor._rebuild_from_type"))
    return rebuild(checkpoint, maker, *value.arguments);
  // A subclass may give its elements any meaning, as those of packed weights do.
  const std::string& type = value.argument(1).text;
  if (type != "torch.Tensor") return unread_tensor(type);
  return rebuild(checkpoint, value.argument(0).text, value.argument(2));
}

}  // namespace tensorpeek
