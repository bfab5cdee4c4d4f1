#include "app/kafka/kafka_intake.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "app/feed/feed_pipeline.h"
#include "app/kafka/group_reader.h"
#include "app/kafka/kafka_properties.h"

namespace drumlin::app {
namespace {

class KafkaIntake final : public Intake {
 public:
  KafkaIntake(FeedTables& tables, GroupReader& reader) : tables_(tables), reader_(reader) {}

  std::string name() const override { return tables_.settings().name; }
  bool finished() const override { return false; }
  bool read(Haul& haul, const std::stop_token& stop) override { return reader_.read(haul, stop); }

  // Another member may have stored some of it: one that had the partition before, or has it now.
  std::optional<std::vector<Part>> unstored(FeedTable& table, const Haul& haul,
                                            const Part& part) override {
    const load::Marks& marks = table.offsets().marks();
    reader_.positions().check(name_in_sql(table), marks);
    std::map<feed::Partition, int64_t> ahead;
    for (const auto& [partition, first] : haul.first) {
      const int64_t mark = mark_of(marks, partition).value_or(first);
      if (mark <= first) continue;
      ahead[partition] = written_[name_in_sql(table)][name_of(partition)] = mark;
    }
    if (ahead.empty()) return std::nullopt;
    const auto is_stored = [&](const auto& record) {
      const feed::KafkaMessage& message = haul.arrivals[record.line];
      const auto mark = ahead.find(*message.partition);
      return mark != ahead.end() && message.offset < mark->second;
    };
    std::vector<Part> pieces{part};
    std::erase_if(pieces.front().records, is_stored);
    std::erase_if(pieces.front().rejects, is_stored);
    if (pieces.front().records.empty() && pieces.front().rejects.empty()) pieces.clear();
    return pieces;
  }

  // Unlike a file's, these records can wait where they are.
  void prepare(FeedTable& table) override {
    const std::optional<std::string> plan = table.ask_for_batch_column();
    if (!plan) return;
    throw Error(
        "feed.no-place",
        fmt::format("{} has neither a key nor the column {}, so a batch that was cut off "
                    "could not be told from one that arrived",
                    to_string(table.name()), load::batch_word),
        fmt::format("run `drumlin approve {}`; or reject it, and a crash may double a batch",
                    *plan));
  }

  std::optional<load::Checkpoint> checkpoint(FeedTable& table, const Haul& haul,
                                             const Part& part) override {
    if (part.records.empty()) return std::nullopt;
    std::map<const feed::Partition*, int64_t> last;
    for (const feed::Record& record : part.records)
      last[haul.arrivals[record.line].partition] = haul.arrivals[record.line].offset;
    load::Marks reached;
    for (const auto& [partition, offset] : last) {
      const std::string name = name_of(*partition);
      reached[name] = written_[name_in_sql(table)][name] = offset + 1;
    }
    return table.offsets().advance(reached);
  }

  state::DeadLetter letter(const Haul& haul, const feed::Reject& reject) override {
    return letter_of(haul.arrivals[reject.line], reject.code, reject.reason);
  }

  void stored(const Haul& haul, const feed::Records& /*records*/) override {
    reader_.positions().note(haul.reached, std::exchange(written_, {}));
  }

 private:
  std::string name_in_sql(const FeedTable& table) {
    return tables_.session().dialect().quote(table.name());
  }

  FeedTables& tables_;
  GroupReader& reader_;
  /// By table, for the haul that is being loaded.
  std::map<std::string, load::Marks> written_;
};

}  // namespace

void load_topics(FeedTables& tables, const IngestRequest& request, const std::stop_token& stop) {
  tables.tally().begin_source(tables.settings().name);
  FeedPipeline pipeline(tables);
  std::optional<TableName> only;
  if (const std::optional<std::string> destination = tables.only()) {
    FeedTable& table = *tables.hold(*destination);
    table.offsets();
    only = table.name();
    tables.release();
  }
  GroupReader reader(tables, request, std::move(only));
  KafkaIntake intake(tables, reader);
  try {
    pipeline.run(intake, stop);
  } catch (const Error& error) {
    if (error.code() == "command.interrupted") reader.save(true);
    throw;
  }
  reader.save(true);
}

void forget_topics(FeedTables& tables) {
  for (const std::string& destination : tables.destinations()) {
    tables.hold(destination)->offsets().forget();
    tables.release();
  }
  const FeedSettings& settings = tables.settings();
  state::FeedRuns(tables.session().store(), settings.name).forget(layout_of(settings), "");
}

void look_at_topics(Session& session, const FeedSettings& settings) {
  feed::KafkaClient client(kafka_properties(session, settings));
  note_lag(session, settings, client,
           client.partitions(feed::matching_topics(settings.kafka.topics, client.topics())));
}

}  // namespace drumlin::app
