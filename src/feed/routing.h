// Records to a batch: each value goes to its column if it fits, and to `_extra` if not.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "batch/batch.h"
#include "feed/inference.h"
#include "feed/records.h"
#include "feed/sequence.h"
#include "feed/target.h"
#include "schema/feed_settings.h"

namespace drumlin {
class Filler;
}

namespace drumlin::feed {

/// The values of one field that did not go to a column.
struct Finding {
  std::string field;
  Evidence evidence;
  int64_t parked = 0;
  /// The first that was parked or, if none was, the first of all. Misfit::none: it has no column,
  /// or is an earlier value of a repeated key.
  ValueKind kind = ValueKind::null;
  Misfit misfit = Misfit::none;
  uint32_t line = 0;
};

/// "text does not fit BIGINT", for a value of this kind in a column of the named type.
std::string explain(ValueKind kind, Misfit misfit, std::string_view type);

/// With a key, the records of one key are folded as feed/sequence.h says: into one row or, for
/// history, into a row for each. Truncates are then no rows, and are left to the writer.
class Routing {
 public:
  /// `records` must outlive it, and `part` is some of them. `earlier` routed the same to another
  /// shape of the table, and gives up the columns that need not be filled again.
  Routing(const Records& records, std::span<const Record> part,
          std::shared_ptr<const Target> target, FeedMode mode = FeedMode::current,
          Routing* earlier = nullptr);

  const Records& records() const { return records_; }
  std::span<const Record> part() const { return part_; }
  const std::shared_ptr<const Target>& target() const { return target_; }
  /// In the order in which the fields first came.
  const std::vector<Finding>& findings() const { return findings_; }
  /// Records that cannot be rows: they lack their key, or a value for a required column.
  const std::vector<Reject>& rejects() const { return rejects_; }
  int64_t accepted() const { return std::ssize(part_) - std::ssize(rejects_) - needless_; }
  bool parks() const { return !parked_.empty(); }

  /// The accepted records of a keyed table, and the text of each key, if any record is an event.
  const std::vector<KeyedRecord>& changes() const { return changes_; }
  const std::vector<std::string>& keys() const { return keys_; }
  /// Null without a key.
  const Sequence* sequence() const { return sequence_ ? &*sequence_ : nullptr; }
  /// Makes the rows again, in the light of what earlier batches did to their keys.
  void recall(Recollection earlier);

  /// The batch's rows. Only those of a history may delete.
  const std::vector<Step>& rows() const { return rows_; }
  /// Call it once. It has the columns that any record sent, and `_extra` if the table has that.
  Batch take_batch();
  /// The keys to delete before the batch is written, unless the table keeps history.
  Batch removed_keys() const;

  /// The `_extra` column, given what some rows' keys have stored in theirs. What was parked stays
  /// unless the row sends that field again. Throws feed.foreign-extra.
  BatchColumn extra_column(std::map<size_t, std::string> stored) const;
  /// Given the same: by row, whether it gives a parked field another value than it had.
  std::vector<bool> changes_parked(std::map<size_t, std::string> stored) const;
  /// The records behind rows whose keys turned out to be new, and that lack a required value.
  std::vector<Reject> reject_new_rows(std::span<const size_t> rows) const;

 private:
  struct Parked {
    size_t row;
    const Entry* entry;
  };

  std::optional<Reject> check(const Record& record, size_t index, std::span<const size_t> checked,
                              std::span<BatchColumn> cells);
  void choose_rows();
  void fold(Recollection earlier);
  void reserve_text();
  void take_columns_of(Routing& earlier);
  void fill_columns();
  /// `fillers` is by field.
  void fill_row(size_t row, std::span<const std::optional<Filler>> fillers);
  void leave_out(size_t row, const Entry& entry, Misfit misfit);
  void clear_unsent(size_t row);
  void note(const Entry& entry, Misfit misfit, uint32_t line, bool parked);
  Records decode_stored(std::map<size_t, std::string>& stored,
                        std::vector<std::string>& cells) const;
  std::span<const Entry> entries_of(const Step& row) const;
  bool is_key(const Destination& destination) const;

  const Records& records_;
  std::span<const Record> part_;
  std::shared_ptr<const Target> target_;
  bool versions_;
  /// By field: indexes into the target's destinations, and into `findings_`.
  std::vector<size_t> destination_of_;
  std::vector<size_t> finding_of_;
  /// By field: its column came filled from an earlier routing.
  std::vector<uint8_t> taken_over_;

  std::vector<KeyedRecord> changes_;
  size_t key_count_ = 0;
  /// Truncates of a table that has no columns for its key, and so no rows of the feed.
  int64_t needless_ = 0;
  std::vector<std::string> keys_;
  std::optional<Sequence> sequence_;
  std::vector<Step> rows_;
  std::vector<std::optional<BatchColumn>> columns_;
  std::vector<Parked> parked_;
  std::vector<Finding> findings_;
  std::vector<Reject> rejects_;
};

}  // namespace drumlin::feed
