#include "plugin/core/declaration.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>
#include <vector>

#include "formatter/text.h"

namespace tensorpeek {
namespace {

constexpr int longest_declaration = 30;

/// Without `//` comments. A pane asks about one file for each variable, so the latest is kept.
const std::vector<std::string>& lines_of(const std::string& path) {
  static std::pair<std::string, std::filesystem::file_time_type> version;
  static std::vector<std::string> lines;
  std::error_code missing;
  const std::pair now(path, std::filesystem::last_write_time(path, missing));
  if (std::exchange(version, now) == now) return lines;
  lines.clear();
  if (!std::filesystem::is_regular_file(path, missing)) return lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);)
    lines.emplace_back(trim(line.substr(0, line.find("//"))));
  return lines;
}

/// Of a statement that starts on line `first`, if it has its lines to itself.
std::optional<int> last_line(const std::vector<std::string>& lines, int first) {
  if (first < 1 || first > std::ssize(lines)) return std::nullopt;
  std::string text = lines[first - 1];
  const std::string_view word(text.begin(),
                              std::ranges::find_if_not(text, is_identifier_character));
  for (const std::string_view control : {"", "for", "if", "while", "switch", "catch", "else"}) {
    if (word == control) return std::nullopt;
  }
  for (int last = first; last < std::min<int>(first + longest_declaration, std::ssize(lines));
       ++last) {
    const size_t end = find_unnested(text, ";)");
    if (end != std::string::npos)
      return text.substr(end) == ";" ? std::optional(last) : std::nullopt;
    text += lines[last];
  }
  return std::nullopt;
}

}  // namespace

std::optional<bool> is_declaration_pending(const std::string& source_file, int declared, int here) {
  if (here < declared || here >= declared + longest_declaration) return here < declared;
  if (const auto last = last_line(lines_of(source_file), declared)) return here <= *last;
  return here == declared ? std::nullopt : std::optional(false);
}

}  // namespace tensorpeek
