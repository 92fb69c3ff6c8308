#include "plugin/commands/saving/exported.h"

namespace tensorpeek {

std::optional<ExportedElements> ExportedElements::of(
    const Descriptor& tensor, const std::function<bool(const DType&)>& is_accepted) {
  const DType& own = tile_dtype(tensor);
  if (is_accepted(own)) return ExportedElements(own, false);
  const DType& wide = tensorpeek::dtype(own.kind == DType::Kind::complex ? "complex64" : "float32");
  if (own.fits_float32() && is_accepted(wide)) return ExportedElements(wide, true);
  return std::nullopt;
}

std::span<const std::byte> ExportedElements::bytes(const Chunk& chunk) {
  if (!is_widened_) return chunk.bytes();
  const Numbers numbers = chunk.numbers();
  if (const auto* reals = std::get_if<std::span<const float>>(&numbers))
    return std::as_bytes(*reals);
  parts_.clear();
  for (const Element& z : std::get<std::span<const Element>>(numbers))
    parts_.insert(parts_.end(), {static_cast<float>(z.real), static_cast<float>(z.imag)});
  return std::as_bytes(std::span(parts_));
}

}  // namespace tensorpeek
