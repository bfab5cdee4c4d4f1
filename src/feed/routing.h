// Records to a batch: each value goes to its column if it fits, and to `_extra` if not.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "batch/batch.h"
#include "feed/inference.h"
#include "feed/records.h"
#include "feed/target.h"
#include "schema/feed_settings.h"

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

/// With a key, the records of one key become one row, in which the last value of each field wins.
class Routing {
 public:
  /// `records` must outlive it, and `part` is some of them.
  Routing(const Records& records, std::span<const Record> part,
          std::shared_ptr<const Target> target, FeedMode mode = FeedMode::current);

  const std::shared_ptr<const Target>& target() const { return target_; }
  /// In the order in which the fields first came.
  const std::vector<Finding>& findings() const { return findings_; }
  /// Records that cannot be rows: they lack their key, or a value for a required column.
  const std::vector<Reject>& rejects() const { return rejects_; }
  int64_t accepted() const { return std::ssize(part_) - std::ssize(rejects_); }
  bool parks() const { return !parked_.empty(); }

  /// Call it once. It has the columns that any record sent, and `_extra` if the table has that.
  Batch take_batch();

  /// The `_extra` column, given what some rows' keys have stored in theirs. What was parked stays
  /// unless the row sends that field again. Throws feed.foreign-extra.
  BatchColumn extra_column(std::map<size_t, std::string> stored) const;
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
  std::vector<Record> records_of(size_t row) const;
  void merge_rows();
  void reserve_text();
  void fill_columns();
  void note(const Entry& entry, Misfit misfit, uint32_t line, bool parked);
  std::span<const Entry> entries_of(const Record& row) const;
  bool is_key(const Destination& destination) const;

  const Records& records_;
  std::span<const Record> part_;
  std::shared_ptr<const Target> target_;
  /// By field: indexes into the target's destinations, and into `findings_`.
  std::vector<size_t> destination_of_;
  std::vector<size_t> finding_of_;

  std::vector<Record> rows_;
  /// By row: the earlier records with its key.
  std::map<size_t, std::vector<Record>> superseded_;
  /// What `rows_` index, in place of the records' entries, if any were merged.
  std::vector<Entry> merged_;
  std::vector<std::optional<BatchColumn>> columns_;
  std::vector<Parked> parked_;
  std::vector<Finding> findings_;
  std::vector<Reject> rejects_;
};

}  // namespace drumlin::feed
