#include "feed/files/duckdb_reader.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

namespace drumlin::feed {
namespace {

Error unwritable() {
  return {"file.unwritable",
          fmt::format("cannot write a temporary file: {}", std::generic_category().message(errno)),
          "set TMPDIR to a folder with room for the input"};
}

int make_unnamed_file() {
  std::error_code ignored;
  std::string path = (std::filesystem::temp_directory_path(ignored) / "drumlin-XXXXXX").string();
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) throw unwritable();
  unlink(path.c_str());
  return descriptor;
}

}  // namespace

driver::Adbc open_duckdb_reader() {
  return driver::Adbc(std::make_shared<driver::AdbcSource>(
      driver::duckdb_engine([](std::string_view) { return driver::Failure::statement; }),
      // One thread keeps no rows back to put them in order. The load's own take the other cores.
      driver::AdbcOptions{{"threads", "1"},
                          {"autoinstall_known_extensions", "false"},
                          {"enable_external_file_cache", "false"},
                          {"temp_directory", ""}}));
}

std::string path_literal(int descriptor) { return fmt::format("'/dev/fd/{}'", descriptor); }

Spool::Spool() : descriptor_(make_unnamed_file()) {}

Spool::~Spool() { close(descriptor_); }

void Spool::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor_, bytes.data(), bytes.size(), size_);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) throw unwritable();
    bytes.remove_prefix(written);
    size_ += written;
  }
}

void Spool::cut_to(int64_t size) {
  if (ftruncate(descriptor_, size) != 0) throw unwritable();
  size_ = size;
}

}  // namespace drumlin::feed
