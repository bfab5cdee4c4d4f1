#include "app/feed/file_intake.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <utility>

#include "app/feed/feed_pipeline.h"
#include "base/digest.h"
#include "base/text.h"
#include "feed/files/line_source.h"

namespace drumlin::app {
namespace {

namespace fs = std::filesystem;

// Decoded values take more room than their text if they are short.
constexpr size_t chunk_values = 4'000'000;
// A file that is loaded as it grows has an entry for each visit, until this many are joined.
constexpr ptrdiff_t joined_entries = 32;
constexpr int64_t progress_steps = 10'000;

feed::Extent extent_of(const load::Position& position) {
  return {position.begin, position.end, position.lines};
}

class FileIntake final : public Intake {
 public:
  FileIntake(FeedTables& tables, std::string path, std::string name, bool again)
      : tables_(tables),
        path_(std::move(path)),
        name_(std::move(name)),
        source_(path_, tables.settings()),
        logged_as_(source_.is_file() ? source_name(tables.session(), path_)
                                     : "stream " + random_id()),
        again_(again) {}

  /// Passes over what the feed's only table has, without decoding it.
  void skip_stored(FeedTable& table) {
    if (!source_.is_file()) return;
    std::vector<feed::Extent> stored = std::exchange(load_of(table, source_).stored, {});
    for (const feed::Extent& extent : stored)
      tables_.tally().add_skipped(std::max<int64_t>(1, extent.lines));
    source_.skip(std::move(stored));
  }

  std::string name() const override { return name_; }
  bool finished() const override { return source_.finished(); }
  bool is_endless() const override { return !source_.is_file(); }
  bool allows_gaps() const override { return true; }

  std::string stream() const override {
    const std::string file = source_.is_file() ? fs::path(path_).filename().string() : "";
    return file.substr(0, file.find('.'));
  }

  bool read(Haul& haul, const std::stop_token& stop) override {
    const feed::Chunk& chunk = haul.chunk;
    if (!source_.read(haul.chunk, stop)) return false;
    haul.more = chunk.text.size() > feed::first_chunk_bytes / 2 ||
                std::cmp_equal(chunk.line_breaks, feed::max_chunk_lines);
    haul.progress = {.source = name_};
    if (const std::optional<double> fraction = source_.fraction_read()) {
      haul.progress.done = static_cast<int64_t>(*fraction * progress_steps);
      haul.progress.total = progress_steps;
    }
    return true;
  }

  void decoded(const Haul& haul, const feed::Records& records) override {
    source_.prefer_chunks_of(haul.chunk.text.size() * chunk_values / (records.entries.size() + 1));
  }

  std::optional<std::vector<Part>> unstored(FeedTable& table, const Haul& haul,
                                            const Part& part) override {
    if (!source_.is_file()) return std::nullopt;
    // Another thread may be reading on.
    if (!loads_.contains(table.name())) {
      feed::LineSource apart(path_, tables_.settings());
      load_of(table, apart);
    }
    const auto place = [&](int64_t offset) {
      return static_cast<size_t>(
          std::clamp<int64_t>(offset - haul.chunk.offset, 0, std::ssize(haul.chunk.text)));
    };
    std::vector<Part> pieces;
    size_t from = part.begin;
    for (const feed::Extent& extent : loads_.at(table.name()).stored) {
      if (place(extent.begin) == place(extent.end)) continue;
      if (from < place(extent.begin))
        pieces.push_back(slice(haul, part, from, place(extent.begin)));
      from = place(extent.end);
    }
    if (from == part.begin) return std::nullopt;
    if (from < part.end) pieces.push_back(slice(haul, part, from, part.end));
    int64_t skipped = std::ssize(part.records);
    for (const Part& piece : pieces) skipped -= std::ssize(piece.records);
    tables_.tally().add_skipped(skipped);
    return pieces;
  }

  void prepare(FeedTable& table) override {
    if (source_.is_file()) table.ask_for_batch_column();
  }

  std::optional<load::Checkpoint> checkpoint(FeedTable& table, const Haul& haul,
                                             const Part& part) override {
    const feed::Chunk& chunk = haul.chunk;
    if (!source_.is_file() || chunk.fragment) return std::nullopt;
    std::string_view text = chunk.text.substr(part.begin, part.end - part.begin);
    const int64_t lines =
        text.size() == chunk.text.size() ? chunk.line_breaks : std::ranges::count(text, '\n');
    // A last line that has no line break and gave no record may yet be completed.
    const size_t whole_lines = text.rfind('\n') + 1;
    if (part.records.empty() || haul.place_of(part.records.back()) < part.begin + whole_lines)
      text = text.substr(0, whole_lines);
    if (text.empty()) return std::nullopt;

    const int64_t begin = chunk.offset + static_cast<int64_t>(part.begin);
    return load::checkpoint_of(tables_.session().dialect(), table.name(),
                               {logged_as_, loads_.at(table.name()).id, begin,
                                begin + std::ssize(text), lines, digest(text)});
  }

  state::DeadLetter letter(const Haul& haul, const feed::Reject& reject) override {
    return {logged_as_,
            haul.chunk.first_line + reject.line,
            haul.chunk.offset + static_cast<int64_t>(haul.place_of(reject)),
            reject.code,
            reject.reason,
            std::string(reject.raw)};
  }

 private:
  /// One reading of the file into one table, through any interruptions.
  struct Load {
    std::string id = random_id();
    std::vector<feed::Extent> stored;
  };

  Load& load_of(FeedTable& table, feed::LineSource& reader) {
    Load& load = loads_[table.name()];
    if (!table.target()->table) return load;
    const load::Progress progress = table.log().progress(logged_as_, *table.target()->table);
    if (progress.rows_in_doubt > 0)
      tables_.tally().warn({{rows_in_doubt(name_, progress.rows_in_doubt, table.name())}});
    const auto differs = [&](const load::Position& position) {
      return again_ || reader.digest_of(extent_of(position)) != position.digest;
    };
    if (std::ranges::any_of(progress.stored, differs)) {
      table.log().forget(logged_as_);
      return load;
    }
    for (const load::Position& position : progress.stored) {
      load.id = position.load;
      load.stored.push_back(extent_of(position));
    }
    join_last(table, progress.stored);
    return load;
  }

  void join_last(FeedTable& table, const std::vector<load::Position>& stored) {
    if (stored.empty()) return;
    load::Position whole = stored.back();
    auto before = stored.rbegin() + 1;
    for (; before != stored.rend() && before->end == whole.begin &&
           std::cmp_less_equal(whole.end - before->begin, feed::first_chunk_bytes);
         ++before) {
      whole.begin = before->begin;
      whole.lines += before->lines;
    }
    if (before - stored.rbegin() < joined_entries) return;
    whole.digest = feed::LineSource(path_, tables_.settings()).digest_of(extent_of(whole));
    table.log().join(whole);
  }

  FeedTables& tables_;
  std::string path_;
  std::string name_;
  feed::LineSource source_;
  std::string logged_as_;
  bool again_;
  std::map<TableName, Load> loads_;
};

}  // namespace

std::string source_name(const Session& session, const std::string& path) {
  const fs::path whole = fs::weakly_canonical(fs::absolute(path));
  const fs::path inside = whole.lexically_relative(fs::weakly_canonical(session.config().root));
  return printable((inside.empty() || *inside.begin() == ".." ? whole : inside).string());
}

void load_file(FeedTables& tables, const std::string& path, const std::string& name, bool again,
               const std::stop_token& stop) {
  tables.tally().begin_source(name);
  FeedPipeline pipeline(tables);
  FileIntake intake(tables, path, name, again);
  if (const std::optional<std::string> only = tables.only()) {
    FeedTable& table = *tables.hold(*only);
    if (!pipeline.remembers()) intake.skip_stored(table);
    if (intake.is_endless()) tables.release();
  }
  pipeline.run(intake, stop);
}

}  // namespace drumlin::app
