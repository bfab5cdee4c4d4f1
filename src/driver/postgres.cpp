#include "driver/postgres.h"

#include <fmt/format.h>
#include <libpq-fe.h>
#include <poll.h>

#include <cstdlib>

#include "base/clock.h"
#include "driver/value_text.h"

namespace drumlin::driver {
namespace {

constexpr std::string_view postgres_label = "Postgres";
constexpr Oid boolean_oid = 16;
constexpr Oid timestamptz_oid = 1184;

// libpq gives no code for a failure to connect, only text.
Error connect_failure(const PGconn* connection) {
  const std::string_view message = PQerrorMessage(connection);
  Failure kind = Failure::unreachable;
  if (message.contains("FATAL:")) {
    const bool passing = message.contains("the database system is") || message.contains("too many");
    if (!passing) kind = Failure::login;
  } else if (PQconnectionNeedsPassword(connection)) {
    kind = Failure::login;
  } else if (message.contains("SSL") || message.contains("certificate")) {
    kind = Failure::tls;
  }
  return failure(kind, postgres_label, message);
}

std::string_view field(const PGresult* reply, char code) {
  const char* text = PQresultErrorField(reply, code);
  return text ? text : "";
}

Error reply_failure(const PGresult* reply) {
  const std::string_view state = field(reply, PG_DIAG_SQLSTATE);
  if (state.empty() || field(reply, PG_DIAG_SEVERITY_NONLOCALIZED) != "ERROR") {
    return failure(Failure::connection_lost, postgres_label, PQresultErrorMessage(reply));
  }
  Failure kind = Failure::statement;
  if (state == "55P03") kind = Failure::locked;
  if (state == "40001" || state == "40P01") kind = Failure::conflict;
  if (state == "57014") kind = Failure::timeout;

  std::string message =
      fmt::format("{} (SQLSTATE {})", field(reply, PG_DIAG_MESSAGE_PRIMARY), state);
  // The detail of a refused value quotes the whole row, which does not belong in a log.
  const bool quotes_row = state.starts_with("22") || state.starts_with("23");
  for (const char code : {PG_DIAG_MESSAGE_DETAIL, PG_DIAG_MESSAGE_HINT}) {
    if (!quotes_row && !field(reply, code).empty()) {
      message += fmt::format("\n{}", field(reply, code));
    }
  }
  return failure(kind, postgres_label, message);
}

// The session keeps the server's time zone, because users' SQL depends on it.
std::string in_utc(std::string_view text) {
  const size_t sign = text.find_last_of("+-");
  if (sign == std::string_view::npos || text.substr(sign) == "+00" || text.ends_with("BC")) {
    return std::string(text);
  }
  const auto wall = parse_instant(text.substr(0, sign));
  if (!wall) return std::string(text);
  // Before standard time, offsets have seconds, which parse_instant does not read.
  int64_t offset = 0;
  for (size_t at = sign + 1, unit = 3600; at < text.size(); at += 3, unit /= 60) {
    offset += static_cast<int64_t>(std::stoul(std::string(text.substr(at, 2))) * unit);
  }
  const Instant instant = *wall - std::chrono::seconds(text[sign] == '-' ? -offset : offset);
  return format_timestamp(instant.time_since_epoch().count(), 1'000'000) + "+00";
}

Cell cell_at(const PGresult* reply, int row, int column) {
  if (PQgetisnull(reply, row, column)) return std::nullopt;
  const std::string_view text = PQgetvalue(reply, row, column);
  if (PQftype(reply, column) == boolean_oid) return text == "t" ? "true" : "false";
  if (PQftype(reply, column) == timestamptz_oid) return in_utc(text);
  return std::string(text);
}

// libpq would send only the text before a NUL byte.
const char* whole(const std::string& text) {
  if (text.contains('\0'))
    throw failure(Failure::statement, postgres_label, "text cannot hold a NUL byte");
  return text.c_str();
}

}  // namespace

Postgres::Postgres(const Url& url) : connection_(nullptr, PQfinish) {
  const auto parameters = postgres_parameters(url);
  std::vector<const char*> names;
  std::vector<const char*> values;
  for (const auto& [name, value] : parameters) {
    names.push_back(name.c_str());
    values.push_back(value.c_str());
  }
  names.push_back(nullptr);
  connection_.reset(PQconnectdbParams(names.data(), values.data(), 0));
  if (PQstatus(connection_.get()) != CONNECTION_OK) throw connect_failure(connection_.get());
  PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
  PQsetnonblocking(connection_.get(), 1);
  // These choose how values are printed. The order of day and month in input stays the server's.
  // At a stricter isolation level, a transaction would not see what its lock's last holder wrote.
  check_sent(PQsendQuery(connection_.get(),
                         "SET DateStyle = ISO; SET extra_float_digits = 3; SET bytea_output = hex; "
                         "SET default_transaction_isolation = 'read committed'"));
  await(Deadline({.timeout = connect_timeout, .interruptible = false}));
}

Result Postgres::run(std::string_view statement, std::span<const Cell> parameters) {
  const Deadline deadline(limits_);
  send(statement, parameters);
  const Reply reply = await(deadline);
  Result result;
  result.rows.resize(PQntuples(reply.get()));
  for (int row = 0; row < PQntuples(reply.get()); ++row) {
    for (int column = 0; column < PQnfields(reply.get()); ++column) {
      result.rows[row].push_back(cell_at(reply.get(), row, column));
    }
  }
  if (const char* count = PQcmdTuples(reply.get()); *count) result.changed = std::stoll(count);
  return result;
}

std::vector<Postgres::ResultColumn> Postgres::describe(std::string_view statement) {
  const Deadline deadline(limits_);
  check_sent(PQsendPrepare(connection_.get(), "", whole(std::string(statement)), 0, nullptr));
  await(deadline);
  check_sent(PQsendDescribePrepared(connection_.get(), ""));
  const Reply reply = await(deadline);
  std::vector<ResultColumn> columns;
  columns.reserve(PQnfields(reply.get()));
  for (int at = 0; at < PQnfields(reply.get()); ++at) {
    columns.push_back(
        {PQfname(reply.get(), at), PQftype(reply.get(), at), PQfmod(reply.get(), at)});
  }
  return columns;
}

int64_t Postgres::copy_in(std::string_view statement, const ByteSource& source) {
  // libpq moves its unsent bytes after each write, so it is given little at a time.
  constexpr size_t most = size_t{256} << 10;
  const Deadline deadline(limits_);
  send(statement, {});
  await(deadline);
  try {
    for (std::string_view rest = source(); !rest.empty();) {
      const std::string_view piece = rest.substr(0, most);
      // After a refusal the server's reason is waiting.
      if (PQputCopyData(connection_.get(), piece.data(), static_cast<int>(piece.size())) != 1)
        break;
      if (!exchange(deadline, false) || deadline.passed()) deadline.raise();
      rest = piece.size() < rest.size() ? rest.substr(most) : source();
    }
  } catch (...) {
    // Without the end of its data, the server cannot commit any of it.
    cancel();
    connection_.reset();
    throw;
  }
  PQputCopyEnd(connection_.get(), nullptr);
  return std::stoll(PQcmdTuples(await(deadline).get()));
}

bool Postgres::alive() {
  // A server that ends a session first says why, so the end is seen on the second read.
  for (int read = 0; read < 2; ++read) PQconsumeInput(connection_.get());
  return PQstatus(connection_.get()) == CONNECTION_OK;
}

void Postgres::send(std::string_view statement, std::span<const Cell> parameters) {
  std::vector<const char*> values;
  for (const Cell& cell : parameters) values.push_back(cell ? whole(*cell) : nullptr);
  check_sent(PQsendQueryParams(connection_.get(), whole(std::string(statement)),
                               static_cast<int>(values.size()), nullptr, values.data(), nullptr,
                               nullptr, 0));
}

void Postgres::check_sent(int status) {
  if (status == 1) return;
  throw failure(Failure::connection_lost, postgres_label,
                connection_ ? PQerrorMessage(connection_.get()) : "the connection was closed");
}

// Sends what is pending and, if asked, waits until a reply can be taken. False at the deadline.
bool Postgres::exchange(const Deadline& deadline, bool await_reply) {
  PGconn* connection = connection_.get();
  for (;;) {
    const bool unsent = PQflush(connection) == 1;
    if (PQstatus(connection) != CONNECTION_OK) return true;
    if (!unsent && !(await_reply && PQisBusy(connection))) return true;
    if (deadline.passed()) return false;
    pollfd socket{PQsocket(connection), static_cast<short>(unsent ? POLLIN | POLLOUT : POLLIN)};
    poll(&socket, 1, poll_interval.count());
    PQconsumeInput(connection);
  }
}

// A statement that ends before its cancellation arrives has succeeded, and is reported so.
Postgres::Reply Postgres::await(const Deadline& deadline) {
  std::optional<Deadline> cancelled;
  Reply kept(nullptr, PQclear);
  const auto failed = [&] { return kept && PQresultStatus(kept.get()) == PGRES_FATAL_ERROR; };
  for (;;) {
    if (!exchange(cancelled ? *cancelled : deadline, true)) {
      if (cancelled) {
        connection_.reset();
        deadline.raise();
      }
      cancel();
      cancelled.emplace(Limits{.timeout = cancel_timeout, .interruptible = false});
      continue;
    }
    Reply reply(PQgetResult(connection_.get()), PQclear);
    if (!reply) break;
    if (PQresultStatus(reply.get()) == PGRES_COPY_IN) return reply;
    if (PQresultStatus(reply.get()) == PGRES_COPY_OUT) {
      connection_.reset();
      throw failure(Failure::statement, postgres_label, "COPY TO STDOUT has no reader here");
    }
    if (!failed()) kept = std::move(reply);
  }
  if (!kept) check_sent(0);
  if (failed() && cancelled) deadline.raise();
  if (failed()) throw reply_failure(kept.get());
  return kept;
}

void Postgres::cancel() {
  const std::unique_ptr<PGcancelConn, decltype(&PQcancelFinish)> request(
      PQcancelCreate(connection_.get()), PQcancelFinish);
  PQcancelBlocking(request.get());
}

}  // namespace drumlin::driver
