#pragma once

#include "plugin/operators/agent.h"

namespace tensorpeek {

/// Says where to load the agent into a program that uses ggml, and how to read its tensors.
ObservedLibrary observed_ggml();

}  // namespace tensorpeek
