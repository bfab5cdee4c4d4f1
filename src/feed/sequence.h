// The changes of each key, put in their source's order and folded into the rows to write. No I/O.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "feed/key_order.h"
#include "feed/records.h"

namespace drumlin::feed {

/// A record that has a key. Keys are numbered from 0.
struct KeyedRecord {
  Record record;
  uint32_t key = 0;
};

/// What earlier batches left. Either list may be empty.
struct Recollection {
  /// The position of the latest truncate.
  std::string floor;
  /// By key.
  std::vector<KeyOrder> orders;
  /// By record: this very change has been here before.
  std::vector<bool> seen;
};

/// A row to write. Those of one key are together, in order.
struct Step {
  /// The last record that went into it.
  Record record;
  uint32_t key = 0;
  /// It only deletes the key.
  bool removes = false;
  /// The key was deleted earlier in the batch, so nothing that is stored carries over.
  bool fresh = false;
  /// The record's entries are among those that the sequence merged.
  bool merged = false;
  /// If set, a late delete clears the fields that are neither sent nor among these.
  const std::set<std::string, std::less<>>* spared = nullptr;
};

/// Each field takes the value with the latest position, and a delete ends all that is before it.
/// At equal positions the later arrival wins.
class Sequence {
 public:
  /// With `versions` each change that counts is a step. Otherwise a key has at most a delete and
  /// then one row. `is_key` is by field. The records must outlive it.
  Sequence(const Records& records, std::span<const KeyedRecord> changes, size_t keys,
           std::vector<bool> is_key, bool versions, Recollection earlier);

  const std::vector<Step>& steps() const { return steps_; }
  std::span<const Entry> entries_of(const Step& step) const;
  /// By key, as they are after the batch. Empty if no record is an event.
  const std::vector<KeyOrder>& orders() const { return earlier_.orders; }
  /// The changes that lost to later ones, and have not been here before.
  const std::vector<Record>& late() const { return late_; }
  int64_t repeats() const { return repeats_; }

 private:
  struct Placed {
    const KeyedRecord* change;
    std::string_view position;
  };

  std::string_view place(const Event& event, KeyOrder& order, std::string_view& latest);
  void fold(std::span<Placed> changes, KeyOrder& order);
  bool put(const Placed& change, KeyOrder& order);
  bool remove(const Placed& change, KeyOrder& order);
  void take(const Record& record, const std::function<bool(const Entry&)>& wins);
  void emit();

  const Records& records_;
  std::vector<bool> is_key_;
  bool versions_;
  Recollection earlier_;

  std::vector<Step> steps_;
  std::vector<Entry> merged_;
  std::vector<Record> late_;
  int64_t repeats_ = 0;
  std::deque<std::string> positions_;
  std::deque<std::set<std::string, std::less<>>> spared_;

  /// The row of the key at hand, and whether it has changed since it was last a step.
  Step row_;
  std::vector<Entry> cells_;
  bool pending_ = false;
  /// By field: the last call of take() that gave it a value.
  std::vector<uint32_t> taken_in_;
  uint32_t takes_ = 0;
};

}  // namespace drumlin::feed
