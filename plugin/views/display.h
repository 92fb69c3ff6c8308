// Formats a tensor as text. These functions never fail: they show the reason in place of anything
// that cannot be read.
#pragma once

#include <array>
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

/// Writes one element as a row of the one-line form does.
std::string element_text(const DType& dtype, const Element& element, const Options& options);

/// These types are not tensors, but hold some: an IValue and a TensorList. They have only one form,
/// and their tensors are their children.
inline constexpr std::array holder_types = {"c10::IValue", "c10::ArrayRef<at::Tensor>"};
inline constexpr std::string_view holder_library = "libtorch";
bool is_holder(const Type& type);

std::string list_summary(int64_t size);

/// `object` must be a tensor, a pointer to one, or a holder. The text is empty for an IValue that
/// holds no tensor, which is left to the debugger.
std::string display(const Object& object, const Options& options, Form form);

}  // namespace tensorpeek
