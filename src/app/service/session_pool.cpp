#include "app/service/session_pool.h"

#include <utility>

namespace drumlin::app {
namespace {

using std::chrono::steady_clock;

constexpr std::chrono::seconds lineage_life{30};
constexpr std::chrono::seconds trusted_idle_time{1};

bool reaches_its_state(Session& session) {
  try {
    session.store().connection().run("SELECT 1", {});
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

SessionPool::Kept SessionPool::take() {
  std::unique_lock lock(mutex_);
  if (!returned_.wait_for(lock, origin_.config().serve.request_time,
                          [&] { return lent_ < most_sessions; })) {
    throw Error({"serve.busy", "too many requests are under way", "try again"}, Retry::may_help);
  }
  ++lent_;
  if (idle_.empty()) return {};
  Kept kept = std::move(idle_.back());
  idle_.pop_back();
  return kept;
}

void SessionPool::give_back(Kept kept) {
  kept.returned = steady_clock::now();
  const std::scoped_lock lock(mutex_);
  if (kept.session) idle_.push_back(std::move(kept));
  --lent_;
  returned_.notify_one();
}

SessionPool::Loan::Loan(SessionPool& pool, const std::string& actor)
    : pool_(pool), kept_(pool.take()) {
  const auto now = steady_clock::now();
  try {
    const bool usable = kept_.session && (now - kept_.returned < trusted_idle_time ||
                                          reaches_its_state(*kept_.session));
    if (!usable) kept_ = {pool.origin_.another(), now};
  } catch (...) {
    pool.give_back({});
    throw;
  }
  kept_.session->act_as(actor);
  if (now - kept_.lineage_read > lineage_life) {
    kept_.session->forget_lineage();
    kept_.lineage_read = now;
  }
}

SessionPool::Loan::~Loan() { pool_.give_back(std::move(kept_)); }

void SessionPool::Loan::discard() {
  kept_.session.reset();
  std::vector<Kept> closed;
  const std::scoped_lock lock(pool_.mutex_);
  closed.swap(pool_.idle_);
}

}  // namespace drumlin::app
