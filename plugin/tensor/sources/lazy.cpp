#include "plugin/tensor/sources/lazy.h"

#include <algorithm>

#include "plugin/tensor/source.h"

namespace tensorpeek {
namespace {

void negate(Element& element, const DType& dtype) {
  const int spare_bits = 64 - (8 * dtype.block_bytes);
  if (dtype.is_floating()) {
    element = {.real = -element.real,
               .imag = dtype.kind == DType::Kind::complex ? -element.imag : 0};
  } else if (dtype.kind == DType::Kind::signed_integer) {
    element.integer =
        static_cast<int64_t>(-static_cast<uint64_t>(element.integer) << spare_bits) >> spare_bits;
  } else if (dtype.kind == DType::Kind::unsigned_integer) {
    element.natural = -element.natural << spare_bits >> spare_bits;
  }
}

class SignChange : public ElementSource {
 public:
  SignChange(SourcePtr stored, bool is_negated, bool is_conjugated)
      : stored_(std::move(stored)), is_negated_(is_negated), is_conjugated_(is_conjugated) {}

  Result<void> check(const Program& program, const Descriptor& tensor) const override {
    return stored_->check(program, tensor);
  }
  bool is_direct(const ReadContext& context, const Descriptor& tensor) const override {
    return stored_->is_direct(context, tensor);
  }
  const Storage* storage() const override { return stored_->storage(); }

  Result<Reading> read(const ReadContext& context, const Descriptor& tensor,
                       std::span<const Run> runs, int64_t count) const override {
    Reading reading = TRY(stored_->read(context, tensor, runs, count));
    for (Element& element : reading.sample.elements) {
      if (is_negated_) negate(element, *tensor.dtype);
      if (is_conjugated_) element.imag = -element.imag;
    }
    return reading;
  }

 private:
  SourcePtr stored_;
  bool is_negated_, is_conjugated_;
};

class Zeros : public ElementSource {
 public:
  Result<void> check(const Program& /*program*/, const Descriptor& tensor) const override {
    if (tensor.dtype->decode != nullptr) return {};
    return fail("tensorpeek does not decode {}", tensor.dtype->name);
  }
  bool is_direct(const ReadContext& /*context*/, const Descriptor& /*tensor*/) const override {
    return true;
  }
  Result<Reading> read(const ReadContext& /*context*/, const Descriptor& tensor,
                       std::span<const Run> /*runs*/, int64_t count) const override {
    return Reading(*tensor.dtype, count);
  }
};

}  // namespace

void change_signs(Descriptor& tensor, bool is_negated, bool is_conjugated) {
  if (tensor.source && (is_negated || is_conjugated))
    tensor.source = std::make_shared<SignChange>(tensor.source, is_negated, is_conjugated);
}

void fill_with_zeros(Descriptor& tensor) {
  // With strides of 0, a walk visits only one element.
  std::ranges::fill(tensor.layout.strides, 0);
  tensor.layout.offset = 0;
  tensor.source = std::make_shared<Zeros>();
}

}  // namespace tensorpeek
