// Has the compiler spell the name of a function that the plugin looks up in LLDB.
#include <lldb/API/SBValue.h>

void set_pointer(lldb::SBValue& value, const lldb::ValueObjectSP& pointer) { value.SetSP(pointer); }
