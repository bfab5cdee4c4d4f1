#include "app/feed/ingest.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "app/feed/feed_pipeline.h"
#include "app/feed/feed_table.h"
#include "base/digest.h"
#include "base/text.h"
#include "feed/files/line_source.h"
#include "load/feed/write.h"
#include "schema/feed_settings.h"

namespace drumlin::app {
namespace {

// Within the project a path is relative to it, so that a project can be moved.
std::string source_name(const Session& session, const std::string& file) {
  namespace fs = std::filesystem;
  const fs::path path = fs::weakly_canonical(fs::absolute(file));
  const fs::path inside = path.lexically_relative(fs::weakly_canonical(session.config().root));
  return printable((inside.empty() || *inside.begin() == ".." ? path : inside).string());
}

// Has the source pass over what is stored of it, and gives the name and load to go on with.
load::Position resume(Session& session, FeedTable& table, feed::LineSource& source, bool again,
                      IngestResult& result) {
  IngestedFile& file = result.files.back();
  load::Position start{.load = random_id()};
  start.source = source.is_file() ? source_name(session, file.file) : "stream " + start.load;
  if (!source.is_file() || !table.target()->table) return start;

  const load::Progress progress = table.log().progress(start.source, *table.target()->table);
  if (progress.rows_in_doubt > 0) {
    result.warnings.push_back(
        {.code = "feed.batch-in-doubt",
         .message = fmt::format(
             "an earlier load of {} broke off while writing {}, which may now be in {} twice",
             file.file, counted(progress.rows_in_doubt, "row"), to_string(table.name())),
         .next_step =
             fmt::format("load with --key, or add the column {} Nullable(Int64)", load::batch_word),
         .severity = Severity::warning});
  }
  std::vector<feed::Extent> stored;
  for (const load::Position& position : progress.stored) {
    stored.push_back({position.begin, position.end, position.lines});
    if (again || source.digest_of(stored.back()) != position.digest) {
      table.log().forget(start.source);
      return start;
    }
  }
  for (const feed::Extent& extent : stored)
    file.lines_skipped += std::max<int64_t>(1, extent.lines);
  if (!stored.empty()) start.load = progress.stored.front().load;
  source.skip(std::move(stored));
  return start;
}

}  // namespace

IngestResult ingest(Session& session, const FeedSettings& settings, const IngestRequest& request) {
  const auto started = std::chrono::steady_clock::now();
  if (settings.format != "json") {
    throw Error("usage.unknown-format", fmt::format("there is no format '{}'", settings.format),
                "use json, which reads JSON Lines");
  }
  // A mistyped name should stop the command before any file is loaded.
  for (const std::string& file : request.files) feed::require_readable(file);
  std::vector<std::string> key;
  for (const std::string& field : settings.key) {
    if (!std::ranges::contains(key, field)) key.push_back(field);
  }

  IngestResult result{.table = session.table_named(settings.table)};
  session.reconciler().recover();
  FeedTable table(session, result.table, std::move(key));
  table.open(request.adopt);
  for (const std::string& file : request.files) {
    result.files.push_back({file == "-" ? "standard input" : file});
    feed::LineSource source(file);
    load::Position start = resume(session, table, source, request.again, result);
    FeedPipeline(session, table, source, std::move(start), result).run();
  }
  if (!settings.key.empty() && table.target()->table) {
    load::drop_superseded(session.warehouse(), *table.target()->table);
  }
  if (table.released()) unpark(session, result.table);

  result.applied = table.applied();
  result.waiting = table.waiting();
  result.warnings.append_range(table.warnings());
  result.elapsed = std::chrono::steady_clock::now() - started;
  return result;
}

}  // namespace drumlin::app
