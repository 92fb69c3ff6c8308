// What the commands that draw have in common.
#pragma once

#include "formatter/files/file.h"
#include "plugin/commands/command.h"
#include "plugin/views/picture.h"

namespace tensorpeek {

inline constexpr Flag range_flag{"range", "LOW,HIGH",
                                 "The values that are drawn darkest and brightest"};
inline constexpr Flag channel_flag{"channel", "N", "Draws one channel of a tensor with three axes"};

/// Returns the whole tensor as a picture, or the part that `--channel` names.
Result<Picture> chosen_picture(const Arguments& arguments, const Descriptor& tensor);
Result<std::optional<Scale>> chosen_range(const Arguments& arguments);

/// Gives the index of the first NaN as `at`, which is null if there is none.
Result<Record> first_nan(const Invocation& call, const Descriptor& tensor);

// Both return what the user should know about the file.
Result<Record> write_image(const Invocation& call, const Descriptor& tensor, OutputFile& file);
Result<Record> write_viewer(const Invocation& call, const std::string& expression,
                            const Descriptor& tensor, OutputFile& file);

}  // namespace tensorpeek
