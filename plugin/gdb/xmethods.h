// The functions of the module that tensorpeek_host/xmethods.py calls. core.pyi gives the
// signatures.
#pragma once

#include "plugin/gdb/api.h"

namespace tensorpeek {

Result<Py> xmethod_signatures(const Py& arguments);
Result<Py> xmethod_apply(const Py& arguments);
Result<Py> xmethod_evaluate(const Py& arguments);
Result<Py> xmethod_result_text(const Py& arguments);

}  // namespace tensorpeek
