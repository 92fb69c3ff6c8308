// Finds the static tables of the program's ggml.
#pragma once

#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Returns the addresses at which the table `symbol` may be. The caller must verify them. A
/// stripped library has no symbol for a table, but exports a `function` that mentions it in its
/// first `code_bytes` of code.
std::vector<Address> table_candidates(const Program& program, const std::string& symbol,
                                      const std::string& function, size_t code_bytes);

/// If the tensor's dtype needs one of ggml's codebooks, this gives it a dtype that has the
/// program's copy, or else a `no_values_reason`.
void add_codebook(const Program& program, Descriptor& tensor);

}  // namespace tensorpeek
