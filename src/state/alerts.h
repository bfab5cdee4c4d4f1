// The outbox: alerts, and what each receiver has yet to be told. docs/alerts.md gives the format.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "state/store.h"

namespace drumlin::state {

struct Alert {
  /// The same for as long as the cause is. One alert at a time fires with a key.
  std::string key;
  /// Such as "breaking_change".
  std::string kind;
  /// It should wake someone.
  bool pages = false;
  std::string summary;
  std::vector<std::string> details;
  /// Empty where they do not apply.
  std::string table;
  std::string plan_id;
  std::string feed;
  /// These are set by the outbox.
  std::string id;
  Instant raised_at;
  std::optional<Instant> resolved_at;
};

/// One message to one receiver.
struct Delivery {
  std::string alert_id;
  std::string receiver;
  /// It tells of the alert's end, not its start.
  bool resolves = false;
  /// "pending", "sent" or "dropped".
  std::string status;
  int attempts = 0;
  Instant due_at;
  /// Why the last attempt failed.
  std::string problem;
};

struct Addressee {
  std::string receiver;
  bool hears_of_end = true;
};

class Outbox {
 public:
  explicit Outbox(Store& store);

  std::vector<Alert> firing();
  /// Oldest first: all that fire, and the latest `resolved` others.
  std::vector<Alert> latest(int64_t resolved);
  std::optional<Alert> find(const std::string& id);
  std::optional<Instant> last_resolved(const std::string& key);

  void raise(const Alert& alert, const std::vector<Addressee>& addressees);
  /// Gives the firing alert with that key a new text, and tells nobody.
  void reword(const Alert& alert);
  void resolve(const std::string& id);

  /// What the receiver should get next, which may not be due yet. Among those that are, pages come
  /// first. An alert's end never comes before its start.
  std::optional<Delivery> next(const std::string& receiver);
  /// Stores its status, attempts, time and problem.
  void save(const Delivery& delivery);
  /// Nothing that now waits for the receiver is due before then.
  void postpone(const std::string& receiver, Instant until);
  /// All that waits is due now.
  void hurry();
  std::vector<Delivery> deliveries(const std::string& alert_id);
  int64_t count_pending();

  /// Gives up on what could not be sent for three days, and forgets alerts that ended 30 days ago.
  void tidy();

 private:
  std::vector<Alert> select_alerts(std::string_view rest, Values parameters);
  std::vector<Delivery> select_deliveries(std::string_view rest, Values parameters);

  Store& store_;
};

}  // namespace drumlin::state
