#include "warehouse/duckdb/turns.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <thread>

#include "base/digest.h"

namespace drumlin {
namespace {

std::atomic<bool> gives_way{false};

}  // namespace

void give_way_at_duckdb_files() { gives_way = true; }

DuckDbTurns::~DuckDbTurns() {
  if (folder_ >= 0) close(folder_);
}

short DuckDbTurns::control(int command, short type) {
  const std::filesystem::path file(path_);
  if (folder_ < 0) folder_ = open(file.parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  const off_t byte = std::stoll(digest(file.filename().string()).substr(0, 15), nullptr, 16);
  flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
  return fcntl(folder_, command, &range) == 0 ? range.l_type : short{F_UNLCK};
}

void DuckDbTurns::set_waiting(bool waiting) {
  if (!gives_way && (waiting || folder_ >= 0)) control(F_OFD_SETLK, waiting ? F_RDLCK : F_UNLCK);
}

bool DuckDbTurns::must_give_way() { return gives_way && control(F_OFD_GETLK, F_WRLCK) != F_UNLCK; }

void DuckDbTurns::give_way() {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(3);
  while (must_give_way() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

}  // namespace drumlin
