// Sessions that requests borrow, so that none waits for a connection to be opened.
#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "app/session.h"

namespace drumlin::app {

/// Safe on any thread.
class SessionPool {
  struct Kept {
    std::unique_ptr<Session> session;
    std::chrono::steady_clock::time_point lineage_read;
    std::chrono::steady_clock::time_point returned;
  };

 public:
  static constexpr int most_sessions = 16;

  /// It lends copies of `origin`.
  explicit SessionPool(const Session& origin) : origin_(origin) {}

  class Loan {
   public:
    /// Waits while all are lent, and in the end throws serve.busy.
    Loan(SessionPool& pool, const std::string& actor);
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan();

    Session& session() const { return *kept_.session; }
    /// After a failure that may have broken a connection, and so those of the idle sessions too.
    void discard();

   private:
    SessionPool& pool_;
    Kept kept_;
  };

 private:
  /// Either may hold no session.
  Kept take();
  void give_back(Kept kept);

  const Session& origin_;
  std::mutex mutex_;
  std::condition_variable returned_;
  int lent_ = 0;
  std::vector<Kept> idle_;
};

}  // namespace drumlin::app
