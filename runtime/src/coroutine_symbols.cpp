#include "coroutine_symbols.hpp"

#include <elf.h>
#include <link.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstring>
#include <fstream>
#include <vector>

namespace corosize::detail {
namespace {

// Still opens the running executable after it has been replaced or deleted.
constexpr const char* kExecutable = "/proc/self/exe";

struct Location {
  std::uintptr_t address = 0;
  const char* file = nullptr;
  std::uint64_t offset = 0;
};

Location locate(std::uintptr_t address) {
  Location location{address};
  const auto visit = [](dl_phdr_info* module, std::size_t, void* data) {
    auto& wanted = *static_cast<Location*>(data);
    const std::uint64_t offset = wanted.address - module->dlpi_addr;
    for (unsigned i = 0; i < module->dlpi_phnum; ++i) {
      const auto& segment = module->dlpi_phdr[i];
      if (segment.p_type != PT_LOAD || offset - segment.p_vaddr >= segment.p_memsz) continue;
      wanted.file = module->dlpi_name && *module->dlpi_name ? module->dlpi_name : kExecutable;
      wanted.offset = offset;
      return 1;
    }
    return 0;
  };
  dl_iterate_phdr(visit, &location);
  return location;
}

std::string real_path(const char* file) {
  std::array<char, PATH_MAX> path{};
  return realpath(file, path.data()) ? path.data() : file;
}

// Empty unless the file holds all of them.
template <class T>
std::vector<T> read_array(std::ifstream& file, std::uint64_t offset, std::uint64_t count) {
  const std::streamoff end = file.seekg(0, std::ios::end).tellg();
  const auto size = static_cast<std::uint64_t>(end);
  if (end < 0 || offset > size || count > (size - offset) / sizeof(T)) return {};
  std::vector<T> items(count);
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(items.data()), static_cast<std::streamsize>(count * sizeof(T)));
  if (!file) return {};
  return items;
}

std::map<std::uint64_t, CoroutineIdentity> read_destroy_functions(const char* path) {
  std::map<std::uint64_t, CoroutineIdentity> found;
  std::ifstream file(path, std::ios::binary);
  const auto header = read_array<ElfW(Ehdr)>(file, 0, 1);
  if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) != 0) return found;
  const auto sections = read_array<ElfW(Shdr)>(file, header[0].e_shoff, header[0].e_shnum);
  for (const auto& section : sections) {
    if (section.sh_type != SHT_SYMTAB || section.sh_link >= sections.size()) continue;
    auto names = read_array<char>(file, sections[section.sh_link].sh_offset, sections[section.sh_link].sh_size);
    names.push_back('\0');
    // A file symbol comes before the local symbols of its unit.
    std::string_view unit;
    for (const auto& entry : read_array<ElfW(Sym)>(file, section.sh_offset, section.sh_size / sizeof(ElfW(Sym)))) {
      if (entry.st_name >= names.size()) continue;
      const std::string_view name = &names[entry.st_name];
      if (ELF64_ST_TYPE(entry.st_info) == STT_FILE) unit = name;
      if (ELF64_ST_TYPE(entry.st_info) != STT_FUNC) continue;
      const std::string_view symbol = coroutine_symbol(name);
      if (symbol.empty()) continue;
      CoroutineIdentity& identity = found[entry.st_value];
      identity.symbol = symbol;
      if (ELF64_ST_BIND(entry.st_info) == STB_LOCAL && may_be_unit_local(symbol)) identity.unit = unit;
    }
  }
  return found;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

}  // namespace

std::string_view coroutine_symbol(std::string_view destroy_function) {
  // Link-time optimisation appends suffixes of its own.
  const std::size_t suffix = destroy_function.rfind(".destroy");
  if (suffix == std::string_view::npos) return {};
  const std::string_view name = destroy_function.substr(0, suffix);
  constexpr std::string_view kFrame = ".Frame";
  if (!name.ends_with(kFrame)) return name;
  // The type's name comes last, after its length.
  for (std::size_t start = 1; start + kFrame.size() < name.size(); ++start) {
    const std::string_view type = name.substr(start);
    if (type.starts_with("_Z") && name.substr(0, start).ends_with(std::to_string(type.size()))) {
      return type.substr(0, type.size() - kFrame.size());
    }
  }
  return {};
}

bool may_be_unit_local(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return true;
  // An unnamed namespace, or one of Clang's unnamed types.
  if (symbol.find("_GLOBAL__N") != std::string_view::npos || symbol.find("$_") != std::string_view::npos) return true;
  // `static` is mangled as L before the name's length, or before an operator's code.
  for (std::size_t i = 2; i + 1 < symbol.size(); ++i) {
    if (symbol[i] == 'L' && (i == 2 || is_digit(symbol[i + 1]))) return true;
  }
  return false;
}

CoroutineIdentity CoroutineSymbols::identify(std::uintptr_t destroy_function) {
  const Location location = locate(destroy_function);
  if (!location.file) return {};
  const auto [module, added] = modules_.try_emplace(location.file);
  if (added) module->second = read_destroy_functions(location.file);
  const auto known = module->second.find(location.offset);
  CoroutineIdentity identity = known != module->second.end() ? known->second : CoroutineIdentity{};
  identity.module = real_path(location.file);
  identity.offset = location.offset;
  return identity;
}

}  // namespace corosize::detail
