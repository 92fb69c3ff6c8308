// Formats the tables, sizes and counts that appear in listings.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tensorpeek {

using Table = std::vector<std::vector<std::string>>;

/// Aligns the cells in columns. The last cell of a short row may extend over the missing columns.
std::string table_text(const Table& table);

/// Formats a size, such as `24 B` or `1.5 MiB`.
std::string byte_size(int64_t bytes);

/// Formats a count with its noun, such as `1 tensor` or `2 tensors`.
std::string counted(int64_t count, std::string_view noun);

}  // namespace tensorpeek
