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
  Kept kept;
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    kept = std::move(idle_.back());
    idle_.pop_back();
  }
  const auto now = steady_clock::now();
  if (kept.session &&
      (now - kept.returned < trusted_idle_time || reaches_its_state(*kept.session))) {
    return kept;
  }
  return {origin_.another(), now};
}

SessionPool::Loan::Loan(SessionPool& pool, const std::string& actor) : pool_(pool) {
  if (!pool.free_.try_acquire_for(pool.origin_.config().serve.request_time)) {
    throw Error({"serve.busy", "too many requests are under way", "try again"}, Retry::may_help);
  }
  try {
    kept_ = pool.take();
  } catch (...) {
    pool.free_.release();
    throw;
  }
  kept_.session->act_as(actor);
  if (const auto now = steady_clock::now(); now - kept_.lineage_read > lineage_life) {
    kept_.session->forget_lineage();
    kept_.lineage_read = now;
  }
}

SessionPool::Loan::~Loan() {
  if (kept_.session) {
    kept_.returned = steady_clock::now();
    const std::scoped_lock lock(pool_.mutex_);
    pool_.idle_.push_back(std::move(kept_));
  }
  pool_.free_.release();
}

void SessionPool::Loan::discard() {
  kept_.session.reset();
  std::vector<Kept> closed;
  const std::scoped_lock lock(pool_.mutex_);
  closed.swap(pool_.idle_);
}

}  // namespace drumlin::app
