#include "app/monitor/account.h"

#include "state/counters.h"

namespace drumlin::app {

std::string account_of(const FeedSettings& settings, const feed::Records& records,
                       const feed::Record& record) {
  std::string_view account = settings.account;
  for (const feed::Entry& entry : records.entries_of(record)) {
    // A nested value may hold anything else that the record says.
    const bool is_name = entry.kind == ValueKind::text || entry.kind == ValueKind::number;
    if (is_name && !settings.account_field.empty() &&
        records.fields[entry.field] == settings.account_field) {
      account = {entry.data, entry.size};
    }
  }
  return state::as_label(account);
}

}  // namespace drumlin::app
