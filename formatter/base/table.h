// Text for listings.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tensorpeek {

using Table = std::vector<std::vector<std::string>>;

/// In columns. The last cell of a row may run on over those that the row lacks.
std::string table_text(const Table& table);

/// `24 B`, `1.5 MiB`.
std::string byte_size(int64_t bytes);

/// `1 tensor`, `2 tensors`.
std::string counted(int64_t count, std::string_view noun);

}  // namespace tensorpeek
