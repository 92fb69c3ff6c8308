#include "formatter/files/csv.h"

namespace tensorpeek {

void append_csv(std::string& out, const Numbers& numbers, int64_t flat_index, int64_t columns) {
  std::visit(
      [&]<class T>(std::span<const T> values) {
        for (const T& value : values) {
          if constexpr (std::is_same_v<T, Element>) {
            fmt::format_to(std::back_inserter(out), "{}{:+}j", value.real, value.imag);
          } else {
            fmt::format_to(std::back_inserter(out), "{}", value);
          }
          out += ++flat_index % columns == 0 ? '\n' : ',';
        }
      },
      numbers);
}

}  // namespace tensorpeek
