#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tensorpeek {

/// Returns the indices of the words that are among a few wanted ones.
std::vector<size_t> find_words(std::span<const uint64_t> words, std::span<const uint64_t> wanted);

}  // namespace tensorpeek
