#include "app/feed/feed_files.h"

#include <fmt/format.h>
#include <glob.h>

#include <algorithm>
#include <memory>
#include <set>
#include <span>
#include <thread>
#include <vector>

#include "app/feed/file_intake.h"
#include "base/interrupt.h"
#include "base/text.h"

namespace drumlin::app {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr auto look_for_files_every = 500ms;
// A file that changed more lately than this may be half written.
constexpr auto settling = 2s;
// But one that is written to all the time must be loaded some time.
constexpr auto longest_wait = 30s;

}  // namespace

std::vector<std::string> matching_files(const fs::path& root, const std::string& pattern) {
  std::string folder;
  for (const char c : root.string())
    folder += std::string_view("*?[{\\").contains(c) ? std::string{'\\', c} : std::string{c};
  glob_t found{};
  const std::unique_ptr<glob_t, decltype(&globfree)> owner(&found, globfree);
  glob((fs::path(folder) / pattern).c_str(), GLOB_BRACE | GLOB_NOSORT, nullptr, &found);
  std::vector<std::string> files(std::from_range, std::span(found.gl_pathv, found.gl_pathc));
  std::ranges::sort(files);
  return files;
}

void pause_for(std::chrono::milliseconds time, const std::stop_token& stop) {
  const auto end = std::chrono::steady_clock::now() + time;
  while (!stop.stop_requested() && std::chrono::steady_clock::now() < end) {
    stop_if_interrupted();
    std::this_thread::sleep_for(20ms);
  }
}

void FeedFiles::load(FeedTables& tables, const IngestRequest& request,
                     const std::stop_token& stop) {
  std::map<std::string, std::chrono::steady_clock::time_point> waiting_since;
  do {
    std::set<std::string> present;
    bool held_up = false;
    for (const std::string& pattern : tables.settings().files) {
      const std::vector<std::string> files =
          matching_files(tables.session().config().root, pattern);
      if (files.empty() && request.until_idle) {
        tables.tally().warn({{{.code = "feed.no-files",
                               .message = fmt::format("no file matches {}", printable(pattern)),
                               .next_step = "a path starts from the project's folder",
                               .severity = Severity::warning}}});
      }
      for (const std::string& file : files) {
        std::error_code not_a_file;
        const Stamp stamp{fs::file_size(file, not_a_file), fs::last_write_time(file, not_a_file)};
        if (!fs::is_regular_file(file, not_a_file)) continue;
        present.insert(file);
        const bool is_known = loaded_.contains(file);
        if (held_up || stop.stop_requested() || (is_known && loaded_[file] == stamp)) continue;
        const auto now = std::chrono::steady_clock::now();
        // Later files wait with it, since their records may be meant to win.
        held_up = !request.until_idle &&
                  fs::file_time_type::clock::now() < stamp.second + settling &&
                  now < waiting_since.try_emplace(file, now).first->second + longest_wait;
        if (held_up) continue;
        load_file(tables, file, source_name(tables.session(), file), request.again && !is_known,
                  stop);
        if (!stop.stop_requested()) loaded_[file] = stamp;
        waiting_since.erase(file);
      }
    }
    std::erase_if(loaded_, [&](const auto& entry) { return !present.contains(entry.first); });
    if (!request.until_idle) pause_for(look_for_files_every, stop);
  } while (!request.until_idle && !stop.stop_requested());
}

}  // namespace drumlin::app
