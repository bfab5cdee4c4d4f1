#include "cli/monitor_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <span>
#include <utility>

#include "base/text.h"
#include "cli/terminal.h"

namespace drumlin::cli {
namespace {

using Rows = std::vector<std::vector<GridCell>>;
using Unit = std::pair<double, std::string_view>;

// In the largest unit of which it has at least one.
std::string scaled(double amount, std::span<const Unit> units) {
  Unit best = units.front();
  for (const Unit& unit : units) {
    if (amount >= unit.first) best = unit;
  }
  return fmt::format("{:.{}f} {}", amount / best.first, best == units.front() ? 0 : 1, best.second);
}

std::string time_text(double seconds) {
  return scaled(seconds, std::to_array<Unit>(
                             {{0.001, "ms"}, {1, "s"}, {60, "min"}, {3600, "h"}, {86400, "days"}}));
}

std::string bytes_text(int64_t bytes) {
  return scaled(
      static_cast<double>(bytes),
      std::to_array<Unit>({{1, "B"}, {1e3, "kB"}, {1e6, "MB"}, {1e9, "GB"}, {1e12, "TB"}}));
}

std::string drift_text(const app::Figures& figures) {
  constexpr size_t most_rows = 10;
  Rows rows;
  for (const app::FeedDrift& drift : figures.drift | std::views::take(most_rows)) {
    rows.push_back({{drift.feed, Tone::strong},
                    {drift.account},
                    {counted(drift.diffs, "diff")},
                    {fmt::format("{} in the last day", drift.diffs_last_day)},
                    {counted(drift.fields_added, "field") + " added"}});
  }
  if (figures.drift.size() > most_rows) rows.push_back({{"...", Tone::faint}});
  return rows.empty() ? "" : "\nDrift by feed and account\n" + grid(rows);
}

std::string lag_text(const app::Figures& figures) {
  Rows rows;
  for (const app::FeedLag& lag : figures.lag) {
    rows.push_back(
        {{lag.feed, Tone::strong},
         {lag.records ? counted(*lag.records, "message") + " behind" : ""},
         {lag.idle_seconds ? fmt::format("last batch {} ago", time_text(*lag.idle_seconds))
                           : "no batch yet"},
         {lag.problem_code, Tone::bad}});
  }
  return rows.empty() ? "" : "\nLag\n" + grid(rows);
}

std::string delivery_text(const state::Delivery& delivery) {
  std::string text = fmt::format("{}{} {}", delivery.resolves ? "its end is " : "",
                                 delivery.status == "sent" ? "sent to" : delivery.status + " for",
                                 delivery.receiver);
  if (!delivery.problem.empty()) {
    text += fmt::format(" after {}: {}", counted(delivery.attempts, "attempt"), delivery.problem);
  }
  return fmt::format("  {}\n", toned(delivery.status == "sent" ? Tone::faint : Tone::bad, text));
}

}  // namespace

std::string figures_text(const app::Figures& figures) {
  if (figures.diffs + figures.migrations_applied + figures.migrations_failed +
          figures.compatibility_failures + figures.decode_errors + figures.type_errors ==
      0) {
    return lag_text(figures);
  }
  Rows rows;
  const auto row = [&](const char* label, std::string text) {
    rows.push_back({{label, Tone::faint}, {std::move(text)}});
  };
  const auto errors = [](int64_t all, int64_t after) {
    return fmt::format("{}, {} after a migration", fmt::group_digits(all),
                       fmt::group_digits(after));
  };
  row("drift", fmt::format("{}, {} in the last day", counted(figures.diffs, "diff"),
                           figures.diffs_last_day));
  row("fields added", std::to_string(figures.fields_added));
  row("renames", std::to_string(figures.renames));
  row("compatibility failures", std::to_string(figures.compatibility_failures));
  row("migrations", fmt::format("{} applied, {} failed, {} rolled back", figures.migrations_applied,
                                figures.migrations_failed, figures.migrations_rolled_back));
  row("median time to deploy", figures.median_seconds_to_deploy.transform(time_text).value_or("-"));
  row("backfills", fmt::format("{}, at a cost of {:.2f}", bytes_text(figures.backfill_bytes),
                               figures.backfill_cost));
  row("decode errors", errors(figures.decode_errors, figures.decode_errors_after_migration));
  row("type errors", errors(figures.type_errors, figures.type_errors_after_migration));
  return "\nSo far\n" + grid(rows) + drift_text(figures) + lag_text(figures);
}

std::string to_text(const app::AlertList& list) {
  std::string text;
  for (const auto& [alert, deliveries] : list.alerts) {
    const GridCell standing = alert.resolved_at ? GridCell{"resolved", Tone::good}
                              : alert.pages     ? GridCell{"page", Tone::bad}
                                                : GridCell{"notify", Tone::caution};
    text += grid({{{format_instant(alert.raised_at).substr(0, 19) + "Z", Tone::faint},
                   standing,
                   {alert.summary, Tone::strong}}},
                 "");
    if (!alert.resolved_at) {
      for (const std::string& line : alert.details) text += fmt::format("  {}\n", printable(line));
    }
    for (const state::Delivery& delivery : deliveries) text += delivery_text(delivery);
  }
  if (!list.has_receivers) {
    return text + "Alerts are off in this environment: it has no [[alerts.receiver]].\n";
  }
  return text.empty() ? "There are no alerts.\n" : text;
}

std::string to_text(const std::vector<app::ReceiverTest>& tests) {
  Rows rows;
  for (const app::ReceiverTest& test : tests) {
    rows.push_back({{test.receiver, Tone::strong},
                    test.problem.empty() ? GridCell{"delivered", Tone::good}
                                         : GridCell{test.problem, Tone::bad}});
  }
  return grid(rows, "");
}

}  // namespace drumlin::cli
