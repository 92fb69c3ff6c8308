// The agent is built without libtorch's headers, so that one binary serves every release. It calls
// exported functions by their mangled names, and measures the structures that it must read.
//
// IValue         { payload; uint32_t tag; }
// ListImpl       { vptr; counts; vector<IValue> elements; ... }
// RecordFunction { vptr; SmallVector callbacks { begin; uint32_t size; ... } ...;
//                  variant<string, FunctionSchema*> function; int64_t sequence_number;
//                  ArrayRef<IValue> inputs; [unordered_map keywords;] vector<IValue> outputs; ... }
#pragma once

#include <bit>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "plugin/agent/debugger.h"
#include "plugin/agent/memory.h"

namespace tensorpeek::agent::torch {

inline constexpr const char* library_file = "libtorch_cpu.so";

/// This is the RecordScope BUILD_FEATURE, for which nothing registers a callback.
inline constexpr uint8_t unobserved_scope = 5;

struct RecordFunction;
struct TensorImpl;

/// Returns the mangled name of a polymorphic object's class.
inline std::string_view class_name(const void* object) {
  return member<const char*>(member<const void*>(member<const void*>(object, 0), -8), 8);
}

/// The low half of the count is enough, whichever width it has.
inline uint32_t& reference_count(const void* object) { return member<uint32_t>(object, 8); }

struct IValue {
  static constexpr uint32_t none_tag = 0, tensor_tag = 1, double_tag = 3;

  const void* payload;
  uint32_t tag;

  /// Returns null unless this is a defined tensor.
  const TensorImpl* tensor() const {
    const bool is_defined = reinterpret_cast<uint64_t>(payload) != mailbox().torch.undefined;
    return tag == tensor_tag && is_defined ? static_cast<const TensorImpl*>(payload) : nullptr;
  }
  double real() const { return std::bit_cast<double>(payload); }
  /// This must be a list.
  std::span<const IValue> elements() const {
    return member<const std::vector<IValue>>(payload, mailbox().torch.first_member);
  }
};

/// Stands for a class with a destructor, such as at::Tensor. A function returns one in its caller's
/// memory, and each processor has its own way to say where.
template <class T>
struct Returned {
  T value;

  ~Returned() {}  // NOLINT(modernize-use-equals-default): it must not be trivial
};

/// Mirrors at::RecordFunctionCallback, with room for more flags at its end.
struct Callback {
  Returned<void*> (*start)(const RecordFunction*);  // This returns the context, as a `unique_ptr`.
  void (*end)(const RecordFunction*, void* context);
  double sampling_probability = 1;
  std::array<bool, 10> scopes{};
  bool needs_inputs = true, needs_outputs = true;
  std::array<bool, 28> later_flags{};
};

struct Abi {
  uint64_t (*add_callback)(Callback);
  void (*remove_callback)(uint64_t handle);
  void (*construct)(void* record, uint8_t scope);
  void (*destroy)(void* record);
  const char* (*name)(const RecordFunction*);
  size_t (*input_count)(const RecordFunction*);
  size_t (*output_count)(const RecordFunction*);

  int64_t string_bytes;  // 32, or 8 with the old C++ ABI
  int64_t sequence_number, outputs;

  /// Returns the function's FunctionSchema, or null if it has only a name.
  const void* schema_of(const RecordFunction* record) const {
    const bool has_schema = member<uint8_t>(record, sequence_number - 8) == 1;
    return has_schema ? member<const void*>(record, sequence_number - 8 - string_bytes) : nullptr;
  }
  static bool has_one_callback(const RecordFunction* record) {
    return member<uint32_t>(record, 16) == 1;
  }
  /// These are valid only in the callback for the start.
  std::span<const IValue> inputs_of(const RecordFunction* record) const {
    return {member<const IValue*>(record, sequence_number + 8),
            member<size_t>(record, sequence_number + 16)};
  }
  std::vector<IValue>& outputs_of(const void* record) const {
    return member<std::vector<IValue>>(record, outputs);
  }
};

inline const Abi& abi() { return lasting<Abi>(); }

/// Returns null, or else what is not understood about this libtorch.
const char* measure_abi();

/// Keeps tensors alive.
class References {
 public:
  References() = default;
  References(const References&) = delete;
  References& operator=(const References&) = delete;
  ~References();

  /// libtorch must have another reference to the tensor.
  void add(const TensorImpl* tensor);
  /// Takes over a reference that libtorch has returned.
  const TensorImpl* adopt(const TensorImpl* tensor);
  void take_all(References& other);
  std::span<const IValue> values() const { return values_; }

 private:
  std::vector<IValue> values_;
};

}  // namespace tensorpeek::agent::torch
