#include "driver/statement.h"

#include <fmt/format.h>

#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "driver/disk_full.h"

namespace drumlin::driver {
namespace {

struct Meaning {
  const char* code;
  const char* next_step;
  Retry retry = Retry::no;
};

Meaning meaning_of(Failure kind) {
  switch (kind) {
    case Failure::unreachable:
      return {"warehouse.unreachable", "check the address in the URL, and that the server is up",
              Retry::may_help};
    case Failure::tls:
      return {"warehouse.tls-failed",
              "check the host name; for a private authority, add ca_file=PATH to the URL"};
    case Failure::login:
      return {"warehouse.login-failed", "check the user, credentials and database in the URL"};
    case Failure::connection_lost:
      return {"warehouse.connection-lost",
              "the statement may or may not have run; run the command again to finish it"};
    case Failure::locked:
      return {"warehouse.locked",
              "let the holder finish, or wait longer with lock_wait=SECONDS in the URL",
              Retry::may_help};
    case Failure::conflict: return {"warehouse.conflict", "run the command again", Retry::may_help};
    case Failure::timeout:
      return {"warehouse.timeout", "raise timeout=SECONDS in the URL, or the server's own limit"};
    case Failure::statement: return {"warehouse.statement-failed", ""};
  }
  std::unreachable();
}

constexpr Meaning disk_full{"warehouse.disk-full", "make room, and run the command again"};

// As Postgres and ClickHouse give their own codes, and as DuckDB and ClickHouse quote the system.
bool tells_of_full_disk(std::string_view message) {
  return message.contains("(SQLSTATE 53100)") || message.contains("(NOT_ENOUGH_SPACE)") ||
         message.contains(": No space left on device");
}

}  // namespace

Deadline::Deadline(const Limits& limits) : limits_(limits) {
  if (limits_.interruptible) stop_if_interrupted();
}

bool Deadline::passed() const {
  if (limits_.interruptible && interrupted()) return true;
  return limits_.timeout.count() > 0 && std::chrono::steady_clock::now() - start_ > limits_.timeout;
}

void Deadline::raise() const {
  if (limits_.interruptible) stop_if_interrupted();
  throw failure(Failure::timeout, "the statement was cancelled",
                fmt::format("it ran for more than {} s",
                            std::chrono::duration<double>(limits_.timeout).count()));
}

Error failure(Failure kind, std::string_view engine, std::string_view message) {
  const bool is_full = kind == Failure::statement && tells_of_full_disk(message);
  const Meaning meaning = is_full ? disk_full : meaning_of(kind);
  return Error({meaning.code, fmt::format("{}: {}", engine, trim(message)), meaning.next_step},
               meaning.retry);
}

bool is_failure(const Error& error, Failure kind) { return error.code() == meaning_of(kind).code; }

bool is_disk_full(const Error& error) { return error.code() == disk_full.code; }

}  // namespace drumlin::driver
