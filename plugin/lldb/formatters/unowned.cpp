#include "plugin/lldb/formatters/unowned.h"

#include <memory>

#include "plugin/lldb/api.h"

namespace tensorpeek {
namespace {

// Both are protected members of SBValue. The second is found only if LLDB's shared_ptr is ours.
const auto get_pointer =
    lldb_function<lldb::ValueObjectSP(const lldb::SBValue*)>("_ZNK4lldb7SBValue5GetSPEv");
#ifdef _LIBCPP_VERSION
constexpr const char* set_pointer_name =
    "_ZN4lldb7SBValue5SetSPERKNSt3__110shared_ptrIN12lldb_private11ValueObjectEEE";
#else
constexpr const char* set_pointer_name =
    "_ZN4lldb7SBValue5SetSPERKSt10shared_ptrIN12lldb_private11ValueObjectEE";
#endif
const auto set_pointer =
    lldb_function<void(lldb::SBValue*, const lldb::ValueObjectSP&)>(set_pointer_name);

bool is_available() { return get_pointer != nullptr && set_pointer != nullptr; }

}  // namespace

void* unowned_handle(lldb::SBValue& value) {
  return is_available() ? static_cast<void*>(get_pointer(&value).get()) : &value;
}

lldb::SBValue value_of_handle(void* handle) {
  if (!is_available()) return *static_cast<lldb::SBValue*>(handle);
  // This pointer owns nothing. LLDB asks the object for one that does.
  const lldb::ValueObjectSP pointer(lldb::ValueObjectSP(),
                                    static_cast<lldb_private::ValueObject*>(handle));
  lldb::SBValue value;
  set_pointer(&value, pointer);
  value.SetPreferSyntheticValue(false);
  return value;
}

}  // namespace tensorpeek
