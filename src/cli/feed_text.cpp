#include "cli/feed_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "cli/plan_text.h"
#include "cli/terminal.h"
#include "cli/text.h"

namespace drumlin::cli {
namespace {

std::string title_of(const app::IngestResult& result) {
  if (result.tables.size() == 1) return to_string(result.tables.begin()->first);
  if (!result.table.name.empty()) return to_string(result.table);
  return result.feed.empty() ? "dead letters" : result.feed;
}

std::string tables_text(const app::IngestResult& result) {
  std::vector<std::vector<GridCell>> rows;
  for (const auto& [table, count] : result.tables)
    rows.push_back({{to_string(table)}, {counted(count, "row")}});
  std::string text = rows.size() > 1 ? grid(rows) : "";
  if (result.deleted > 0) text += fmt::format("  applied {}\n", counted(result.deleted, "delete"));
  if (result.late > 0) {
    text +=
        fmt::format("  passed over {} older than what is stored\n", counted(result.late, "change"));
  }
  if (result.erased > 0)
    text += fmt::format("  left out {} of erased keys\n", counted(result.erased, "record"));
  return text;
}

GridCell state_of(const app::FeedStatus& feed) {
  if (feed.paused) return {"paused by " + feed.paused_by, Tone::caution};
  if (feed.problem) return {feed.running ? "retrying" : "failed", Tone::bad};
  if (feed.source == app::FeedSource::http) return {"open"};
  return feed.running ? GridCell{"running", Tone::good} : GridCell{"stopped", Tone::faint};
}

}  // namespace

std::string to_text(const app::IngestResult& result) {
  std::string text = fmt::format("{}  loaded {} in {:.2f} s", toned(Tone::strong, title_of(result)),
                                 counted(result.rows, "row"), result.elapsed.count());
  if (result.rows >= 10'000) {
    text +=
        fmt::format(" ({}/s)", fmt::group_digits(static_cast<int64_t>(result.rows_per_second())));
  }
  text += '\n' + tables_text(result);
  for (const app::IngestedFile& file : result.files) {
    if (file.lines_skipped == 0) continue;
    text += fmt::format("  skipped {} of {}: loaded before (--again reloads them)\n",
                        counted(file.lines_skipped, "line"), printable(file.file));
  }
  for (const plan::Plan& plan : result.applied) {
    text += fmt::format("  {} plan {}\n{}", toned(Tone::good, "applied"), plan.id,
                        changes_text(plan.changes, "    "));
  }
  for (const plan::Plan& plan : result.waiting) {
    text += fmt::format("  {} plan {}\n{}", toned(Tone::caution, "waiting:"), plan.id,
                        changes_text(plan.changes, "    "));
  }
  if (result.values_parked > 0) {
    text += fmt::format("  {} {} in _extra\n", toned(Tone::caution, "parked"),
                        counted(result.values_parked, "value"));
    std::vector<std::vector<GridCell>> rows;
    for (const app::ParkedField& parked : result.parked) {
      rows.push_back(
          {{parked.field, Tone::strong},
           {counted(parked.values, "value")},
           {parked.reason},
           {fmt::format("first at {}:{}", parked.first.file, parked.first.line), Tone::faint}});
    }
    text += grid(rows, "    ");
  }
  if (result.dead_letters > 0) {
    text += fmt::format("  {} {}\n", toned(Tone::bad, "kept"),
                        counted(result.dead_letters, "dead letter"));
  }
  if (result.paused) text += fmt::format("  {}\n", toned(Tone::caution, "the feed is paused"));
  return text;
}

std::string to_text(const std::vector<app::FeedStatus>& feeds) {
  if (feeds.empty()) return "drumlin.toml declares no [feed.NAME].\n";
  std::vector<std::vector<GridCell>> rows(1);
  for (const char* heading :
       {"feed", "state", "source", "table", "rows", "lag", "parked", "dead letters"}) {
    rows.front().push_back({heading, Tone::faint});
  }
  const auto number = [](int64_t count) { return fmt::to_string(fmt::group_digits(count)); };
  std::string problems;
  for (const app::FeedStatus& feed : feeds) {
    rows.push_back({{feed.name, Tone::strong},
                    state_of(feed),
                    {std::string(trim(
                        fmt::format("{} {}", to_string(feed.source), fmt::join(feed.reads, " "))))},
                    {feed.table},
                    {number(feed.rows)},
                    {feed.lag.transform(number).value_or("-")},
                    {number(feed.values_parked)},
                    {number(feed.dead_letters), feed.dead_letters > 0 ? Tone::bad : Tone::plain}});
    if (feed.problem)
      problems += fmt::format("\n{}  {}", toned(Tone::strong, feed.name), render(*feed.problem));
  }
  return grid(rows, "") + problems;
}

}  // namespace drumlin::cli
