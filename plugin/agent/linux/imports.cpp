#include "plugin/agent/imports.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <mutex>
#include <span>
#include <vector>

namespace tensorpeek::agent {
namespace {

template <class T>
T* at_address(uint64_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// Stops at the first module for which `visit` returns true.
template <class Visit>
void for_each_module(Visit visit) {
  dl_iterate_phdr([](dl_phdr_info* module, size_t,
                     void* data) -> int { return (*static_cast<Visit*>(data))(*module); },
                  &visit);
}

std::span<const Elf64_Phdr> segments_of(const dl_phdr_info& module) {
  return {module.dlpi_phdr, module.dlpi_phnum};
}

/// A word that the dynamic linker fills with the address of a function.
struct Slot {
  void** word;
  /// This is null unless the slot's own module defines the function.
  void* own_definition;
  /// Whether it points into its own module: to that definition, or to the stub of a lazy call.
  bool points_home;
  bool is_read_only;
};

uint64_t dynamic_entry(const dl_phdr_info& module, int64_t tag) {
  for (const Elf64_Phdr& segment : segments_of(module)) {
    if (segment.p_type != PT_DYNAMIC) continue;
    for (const auto* entry = at_address<const Elf64_Dyn>(module.dlpi_addr + segment.p_vaddr);
         entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) return entry->d_un.d_val;
    }
  }
  return 0;
}

/// The loader relocates these addresses in most modules, but not in all.
template <class T>
const T* dynamic_table(const dl_phdr_info& module, int64_t tag) {
  const uint64_t address = dynamic_entry(module, tag);
  const bool is_relative = address != 0 && address < module.dlpi_addr;
  return at_address<const T>(is_relative ? module.dlpi_addr + address : address);
}

uint64_t page_of(uint64_t address) { return address / getpagesize() * getpagesize(); }

Slot slot_for(const dl_phdr_info& module, const Elf64_Rela& relocation, const Elf64_Sym& symbol) {
  const uint64_t address = module.dlpi_addr + relocation.r_offset;
  Slot slot{.word = at_address<void*>(address)};
  if (symbol.st_shndx != SHN_UNDEF)
    slot.own_definition = at_address<void>(module.dlpi_addr + symbol.st_value);
  for (const Elf64_Phdr& segment : segments_of(module)) {
    const uint64_t start = module.dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_LOAD)
      slot.points_home |= *at_address<uint64_t>(address) - start < segment.p_memsz;
    if (segment.p_type == PT_GNU_RELRO)
      slot.is_read_only = address >= page_of(start) && address < page_of(start + segment.p_memsz);
  }
  return slot;
}

std::vector<Slot> find_slots(std::string_view name) {
  std::vector<Slot> slots;
  for_each_module([&](const dl_phdr_info& module) {
    const auto* symbols = dynamic_table<Elf64_Sym>(module, DT_SYMTAB);
    const auto* names = dynamic_table<char>(module, DT_STRTAB);
    for (const auto& [table, size] : {std::pair(DT_RELA, DT_RELASZ), {DT_JMPREL, DT_PLTRELSZ}}) {
      const auto* first = dynamic_table<Elf64_Rela>(module, table);
      if (first == nullptr || symbols == nullptr || names == nullptr) continue;
      for (const auto& relocation : std::span(first, dynamic_entry(module, size) / sizeof *first)) {
        const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
        if (symbol.st_name != 0 && names + symbol.st_name == name)
          slots.push_back(slot_for(module, relocation, symbol));
      }
    }
    return false;
  });
  return slots;
}

void overwrite(const Slot& slot, void* function) {
  void* page = at_address<void>(page_of(reinterpret_cast<uint64_t>(slot.word)));
  if (slot.is_read_only && mprotect(page, getpagesize(), PROT_READ | PROT_WRITE) != 0) return;
  __atomic_store_n(slot.word, function, __ATOMIC_RELEASE);
  if (slot.is_read_only) mprotect(page, getpagesize(), PROT_READ);
}

}  // namespace

bool divert_calls(std::string_view symbol, void* original, void* replacement) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  bool has_own_calls = false;
  for (const Slot& slot : find_slots(symbol)) {
    // A module with another copy of the function must keep to that one.
    const bool has_another = slot.own_definition != nullptr && slot.own_definition != original;
    if (*slot.word == original || (slot.points_home && !has_another)) overwrite(slot, replacement);
    has_own_calls |= slot.own_definition == original && *slot.word == replacement;
  }
  return has_own_calls;
}

uint64_t libraries_loaded() {
  uint64_t count = 0;
  for_each_module([&](const dl_phdr_info& module) {
    count = module.dlpi_adds;
    return true;
  });
  return count;
}

std::string loaded_library(std::string_view start) {
  std::string found;
  for_each_module([&](const dl_phdr_info& module) {
    const std::string_view path = module.dlpi_name;
    if (path.substr(path.rfind('/') + 1).starts_with(start)) found = path;
    return !found.empty();
  });
  return found;
}

}  // namespace tensorpeek::agent
