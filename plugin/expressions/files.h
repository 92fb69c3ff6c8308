// Files as operands.
#pragma once

#include "plugin/expressions/collection.h"
#include "plugin/expressions/flags.h"
#include "plugin/expressions/lexer.h"

namespace tensorpeek {

/// Takes a name for a file if that exists, or starts like a path, and has a known extension. With
/// `--shape` and `--dtype`, any extension will do, and the file is raw bytes.
FileTest file_test(const Flags& arguments);

Result<Collection> open_file(const Program& program, const std::string& name,
                             const Flags& arguments);

}  // namespace tensorpeek
