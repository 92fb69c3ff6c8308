// A tensor as text. These never fail: what cannot be shown is replaced by the reason.
#pragma once

#include <string>

#include "plugin/target/object.h"
#include "plugin/tensor/descriptor.h"
#include "plugin/tensor/read.h"
#include "plugin/views/options.h"

namespace tensorpeek {

enum class Form : uint8_t { one_line, full };

/// What the `device_reads` option allows, when the user did or did not ask for the values.
DeviceAccess device_access(const Options& options, bool asked);

Record full_form(const Program& program, const Descriptor& tensor, const Options& options,
                 DeviceAccess access);

std::string one_line_form(const Program& program, const Descriptor& tensor, const Options& options,
                          DeviceAccess access);

/// The values of the one-line form, with no header.
std::string values_line(const Program& program, const Descriptor& tensor, const Options& options,
                        DeviceAccess access);

/// For a value of a tensor type, or a pointer to one.
std::string display(const Object& object, const Options& options, Form form);

}  // namespace tensorpeek
