// The parts that many records have.
#pragma once

#include "formatter/array/header.h"
#include "formatter/array/selection.h"
#include "formatter/array/views.h"
#include "formatter/base/record.h"

namespace tensorpeek {

/// The fields `dtype` and `shape`, shown as `float32[2, 3]`.
Record type_record(const Header& header);

/// The marks, shown with a space before each.
Datum marks_datum(const Marks& marks);

/// The fields `dtype`, `shape`, `device` and `marks`. It is shown as the header's line.
Record header_record(const Header& header);

/// A row of a table that has only a name, and why it has no more.
Record remark_row(const std::string& name, const std::string& remark);

/// Says so, after a comma, if a copy of a tensor has another dtype than its own.
Record widening_record(const DType& own, const DType& copy);

/// A last line for a command that shows no header, if the GPU may have had work queued.
Record unsynced_record(bool is_unsynced);

/// Appends nested lists of the exact values. An elision is `"..."`, and an unreadable element
/// `null`.
void append_json(std::string& out, const Sample& sample);

}  // namespace tensorpeek
