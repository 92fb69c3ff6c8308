// Each scheme rounds at the same steps as PyTorch's `dequantize()`.

#include "plugin/tensor/sources/affine.h"

#include "plugin/tensor/sources/computed.h"

namespace tensorpeek {
namespace {

double to_float32(double value) { return static_cast<float>(value); }

double number_at(const Sample& sample, size_t index) {
  const Element& element = sample.elements[index];
  return sample.dtype->is_floating() ? element.real : static_cast<double>(element.integer);
}

class PerTensor : public ComputedSource {
 public:
  PerTensor(Descriptor integers, double scale, int64_t zero_point)
      : integers_(std::move(integers)),
        scale_(to_float32(scale)),
        zero_point_(static_cast<double>(zero_point)) {}

 private:
  std::vector<const Descriptor*> parts() const override { return {&integers_}; }

  Result<void> compute(PartReader& read, std::span<const int64_t> indices,
                       Reading& out) const override {
    const Sample integers = TRY(read.values(integers_, indices));
    for (size_t i = 0; i < indices.size(); ++i) {
      out.sample.elements[i].real =
          to_float32(to_float32(number_at(integers, i) - zero_point_) * scale_);
      if (!integers.is_readable(i)) out.mark_unreadable(i);
    }
    return {};
  }

  Descriptor integers_;
  double scale_, zero_point_;
};

class PerChannel : public ComputedSource {
 public:
  PerChannel(Descriptor integers, size_t axis, Descriptor scales, Descriptor zero_points)
      : integers_(std::move(integers)),
        scales_(std::move(scales)),
        zero_points_(std::move(zero_points)),
        channel_stride_(Layout::row_major(integers_.layout.shape).strides[axis]) {}

 private:
  std::vector<const Descriptor*> parts() const override {
    return {&integers_, &scales_, &zero_points_};
  }

  Result<void> compute(PartReader& read, std::span<const int64_t> indices,
                       Reading& out) const override {
    // Neighbours mostly share a channel, which is then read once.
    std::vector<int64_t> channels;
    std::vector<size_t> channel_of_element;
    for (const int64_t index : indices) {
      const int64_t channel = index / channel_stride_ % scales_.layout.shape[0];
      if (channels.empty() || channels.back() != channel) channels.push_back(channel);
      channel_of_element.push_back(channels.size() - 1);
    }
    const Sample integers = TRY(read.values(integers_, indices));
    const Sample scales = TRY(read.values(scales_, channels));
    const Sample zero_points = TRY(read.values(zero_points_, channels));
    for (size_t i = 0; i < indices.size(); ++i) {
      const size_t k = channel_of_element[i];
      const double steps =
          to_float32(to_float32(number_at(integers, i)) - number_at(zero_points, k));
      out.sample.elements[i].real = to_float32(steps * number_at(scales, k));
      if (!integers.is_readable(i) || !scales.is_readable(k) || !zero_points.is_readable(k))
        out.mark_unreadable(i);
    }
    return {};
  }

  Descriptor integers_, scales_, zero_points_;
  int64_t channel_stride_;
};

}  // namespace

SourcePtr dequantized(Descriptor integers, double scale, int64_t zero_point) {
  return std::make_shared<PerTensor>(std::move(integers), scale, zero_point);
}

SourcePtr dequantized(Descriptor integers, size_t axis, Descriptor scales, Descriptor zero_points) {
  return std::make_shared<PerChannel>(std::move(integers), axis, std::move(scales),
                                      std::move(zero_points));
}

}  // namespace tensorpeek
