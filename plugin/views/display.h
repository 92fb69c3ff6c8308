// Formats a tensor as text. These functions never fail: they show the reason in place of anything
// that cannot be read.
#pragma once

#include <string>

#include "plugin/target/object.h"
#include "plugin/tensor/descriptor.h"
#include "plugin/tensor/read.h"
#include "plugin/views/options.h"

namespace tensorpeek {

enum class Form : uint8_t { one_line, full };

/// Returns the access that the `device_reads` option allows. `asked` is true if the user explicitly
/// asked for the values.
DeviceAccess device_access(const Options& options, bool asked);

Record full_form(const Program& program, const Descriptor& tensor, const Options& options,
                 DeviceAccess access);

std::string one_line_form(const Program& program, const Descriptor& tensor, const Options& options,
                          DeviceAccess access);

/// Returns the values of the one-line form, without the header.
std::string values_line(const Program& program, const Descriptor& tensor, const Options& options,
                        DeviceAccess access);

/// `object` must be a tensor or a pointer to one.
std::string display(const Object& object, const Options& options, Form form);

}  // namespace tensorpeek
