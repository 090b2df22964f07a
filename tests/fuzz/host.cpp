#include "fuzz/host.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "fuzz/targets.hpp"

namespace filldown::fuzz {

Engine& engine() {
  static Engine shared({.threads = 1, .cache_dir = ""});
  return shared;
}

Folder::Folder() {
  std::string name = std::filesystem::temp_directory_path() / "filldown-XXXXXX";
  require(mkdtemp(name.data()) != nullptr, "a temporary folder can be made");
  path_ = name;
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

}  // namespace filldown::fuzz
