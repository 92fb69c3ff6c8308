#include "plugin/agent/libtorch/abi.h"

#include <algorithm>

#include "plugin/agent/system.h"

namespace tensorpeek::agent::torch {
namespace {

/// A RecordFunction that is never started, so that it calls no callback.
class BlankRecord {
 public:
  BlankRecord() { abi().construct(words.data(), unobserved_scope); }
  ~BlankRecord() { abi().destroy(words.data()); }
  BlankRecord(const BlankRecord&) = delete;
  BlankRecord& operator=(const BlankRecord&) = delete;

  alignas(16) std::array<uint64_t, 128> words{};  // This is nearly three times the size needed.
};

bool bind_functions(Abi& abi) {
  return resolve(abi.add_callback, library_file,
                 "_ZN2at17addGlobalCallbackENS_22RecordFunctionCallbackE") &&
         resolve(abi.remove_callback, library_file, "_ZN2at14removeCallbackEm") &&
         resolve(abi.construct, library_file, "_ZN2at14RecordFunctionC1ENS_11RecordScopeE") &&
         resolve(abi.destroy, library_file, "_ZN2at14RecordFunctionD1Ev") &&
         resolve(abi.name, library_file, "_ZNK2at14RecordFunction4nameEv") &&
         resolve(abi.input_count, library_file, "_ZNK2at14RecordFunction10num_inputsEv") &&
         resolve(abi.output_count, library_file, "_ZNK2at14RecordFunction11num_outputsEv");
}

}  // namespace

const char* measure_abi() {
  Abi& abi = lasting<Abi>();
  if (!bind_functions(abi)) return "it does not export the functions of at::RecordFunction";

  // In a blank record, the sequence number is the first word that is -1, and the debug handle is
  // the next. Between them are the inputs, any keywords, the outputs and three more words.
  const BlankRecord blank;
  const auto* first = std::ranges::find(blank.words, UINT64_MAX);
  const auto* end = blank.words.end();
  const auto* second = first == end ? end : std::find(first + 1, end, UINT64_MAX);
  constexpr int without_keywords = 9, with_keywords = 16;
  const auto is_zero = [](uint64_t word) { return word == 0; };
  const bool is_known = second != end && first - blank.words.begin() > 5 &&
                        (second - first == without_keywords || second - first == with_keywords) &&
                        std::all_of(first + 1, first + 3, is_zero) &&
                        std::all_of(second - 6, second, is_zero);
  if (!is_known) return "its at::RecordFunction has another layout";
  abi.sequence_number = 8 * (first - blank.words.begin());
  abi.outputs = 8 * (second - 6 - blank.words.begin());
  // The blank function is an empty string, which in the newer ABI points to its own buffer.
  abi.string_bytes = first[-5] == reinterpret_cast<uint64_t>(first - 3) ? 32 : 8;
  return nullptr;
}

// Dropping a reference is inline code that changes between releases. So the tensors are handed to a
// blank record as its outputs, and libtorch's own destructor drops them.
References::~References() {
  if (values_.empty()) return;
  const BlankRecord blank;
  abi().outputs_of(blank.words.data()).swap(values_);
}

void References::add(const TensorImpl* tensor) {
  __atomic_add_fetch(&reference_count(adopt(tensor)), 1, __ATOMIC_RELAXED);
}

const TensorImpl* References::adopt(const TensorImpl* tensor) {
  values_.push_back({tensor, IValue::tensor_tag});
  return tensor;
}

void References::take_all(References& other) {
  values_.insert(values_.end(), other.values_.begin(), other.values_.end());
  other.values_.clear();
}

}  // namespace tensorpeek::agent::torch
