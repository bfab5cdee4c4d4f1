#include "driver/clickhouse.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <ranges>
#include <utility>

#include "base/digest.h"
#include "base/text.h"

namespace drumlin::driver {
namespace {

constexpr std::string_view clickhouse_label = "ClickHouse";

const ClickHouse::Settings standing_settings{
    // A statement has finished, everywhere, when its response arrives.
    {"wait_end_of_query", "1"},
    {"send_progress_in_http_headers", "0"},
    {"mutations_sync", "2"},
    {"alter_sync", "2"},
    {"async_insert", "0"},
    {"distributed_foreground_insert", "1"},
    {"distributed_ddl_output_mode", "throw"},
    // Nothing is dropped, replaced or cut short in silence.
    {"input_format_skip_unknown_fields", "0"},
    {"input_format_null_as_default", "0"},
    {"input_format_allow_errors_num", "0"},
    {"input_format_allow_errors_ratio", "0"},
    {"insert_null_as_default", "0"},
    {"skip_unavailable_shards", "0"},
    {"timeout_overflow_mode", "throw"},
    {"read_overflow_mode", "throw"},
    {"result_overflow_mode", "throw"},
    {"use_query_cache", "0"},
    {"data_type_default_nullable", "0"},
    // The text that parse_rows reads.
    {"default_format", "TabSeparated"},
    {"format_tsv_null_representation", "\\N"},
    {"output_format_tsv_crlf_end_of_line", "0"},
    {"http_write_exception_in_output_format", "0"},
};

Http::Server server_of(const Url& url) {
  url.allow_only(std::array<std::string, 1>{"ca_file"});
  if (url.hosts.size() > 1) throw bad_url("it has more than one host");
  if (url.path.size() > 1) throw bad_url("its path has more than a database");
  const bool tls = url.scheme == "clickhouses";
  const bool private_ca = url.options.contains("ca_file");
  if (private_ca && !tls) throw bad_url("ca_file needs TLS", "start it with clickhouses://");
  const Url::Host& host = url.hosts.front();
  const char* usual_port = tls ? "8443" : "8123";
  return {.label = std::string(clickhouse_label),
          .tls = tls,
          .host = host.name,
          .port = host.port.empty() ? usual_port : host.port,
          .user = url.user.empty() ? "default" : url.user,
          .password = url.password.value_or(""),
          .ca_file = private_ca ? url.options.at("ca_file") : system_ca_file()};
}

ByteSource once(std::string_view text) {
  return [text]() mutable { return std::exchange(text, {}); };
}

Cell parse_cell(std::string_view text) {
  if (text == "\\N") return std::nullopt;
  constexpr std::string_view letters = "0bfnrt";
  constexpr std::string_view meanings{"\0\b\f\n\r\t", letters.size()};
  std::string value;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool escape = text[at] == '\\' && at + 1 < text.size();
    if (escape) ++at;
    value += escape && letters.contains(text[at]) ? meanings[letters.find(text[at])] : text[at];
  }
  return value;
}

std::vector<Row> parse_rows(std::string_view body) {
  std::vector<Row> rows;
  for (size_t end = 0; (end = body.find('\n')) != std::string_view::npos;
       body.remove_prefix(end + 1)) {
    Row& row = rows.emplace_back();
    for (const auto cell : std::views::split(body.substr(0, end), '\t')) {
      row.push_back(parse_cell(std::string_view(cell)));
    }
    if (row.empty()) row.emplace_back("");
  }
  return rows;
}

std::optional<int64_t> number_after(std::string_view text, std::string_view label) {
  const size_t at = text.find(label);
  if (at == std::string_view::npos) return std::nullopt;
  int64_t number = 0;
  std::from_chars(text.data() + at + label.size(), text.data() + text.size(), number);
  return number;
}

// The server's error, wherever it is: one that comes after the status line ends the body.
std::optional<std::string_view> error_in(const Http& http, const Http::Response& response) {
  const std::string_view body = response.body;
  const auto tag = http.header("X-ClickHouse-Exception-Tag");
  if (tag) {
    const std::string opening = fmt::format("__exception__\r\n{}\r\n", *tag);
    if (const size_t at = body.find(opening); at != std::string_view::npos) {
      const std::string_view rest = body.substr(at + opening.size());
      return rest.substr(0, rest.rfind('\n', rest.rfind(*tag)));
    }
  }
  if (http.header("X-ClickHouse-Exception-Code")) return body;
  // Before 25.11 there is no tag, and a late error is plain text.
  const size_t mark = body.rfind(". DB::Exception: ");
  if (tag || mark == std::string_view::npos || !trim(body).ends_with("))")) return std::nullopt;
  const size_t start = body.rfind("Code: ", mark);
  return start == std::string_view::npos ? std::nullopt : std::optional(body.substr(start));
}

Error statement_failure(std::string_view message) {
  Failure kind = Failure::statement;
  switch (number_after(message, "Code: ").value_or(0)) {
    case 192:  // UNKNOWN_USER
    case 193:  // WRONG_PASSWORD
    case 194:  // REQUIRED_PASSWORD
    case 516: kind = Failure::login; break;
    case 159: kind = Failure::timeout; break;
    case 202:  // TOO_MANY_SIMULTANEOUS_QUERIES
    case 517:  // CANNOT_ASSIGN_ALTER
      // From another node, it does not mean that this one did nothing.
      if (!message.contains("Received from") && !message.contains("There was an error on")) {
        kind = Failure::conflict;
      }
      break;
    default: break;
  }
  message = message.substr(0, message.rfind(" (version "));
  return failure(kind, clickhouse_label,
                 replace_all(first_characters(message, 2000), "DB::Exception: ", ""));
}

void check(const Http& http, const Http::Response& response) {
  if (const auto message = error_in(http, response)) throw statement_failure(*message);
  if (!response.broken.empty())
    throw failure(Failure::connection_lost, clickhouse_label, response.broken);
  const std::string said =
      fmt::format("HTTP {}: {}", response.status, first_characters(response.body, 300));
  if (response.status == 401 || response.status == 403)
    throw failure(Failure::login, clickhouse_label, said);
  // A proxy gave up, which says nothing of the statement.
  if (response.status >= 500) throw failure(Failure::connection_lost, clickhouse_label, said);
  if (response.status != 200 || !http.header("X-ClickHouse-Query-Id")) {
    throw Error("warehouse.wrong-server", "this is not ClickHouse's HTTP interface: " + said,
                "use its HTTP port: usually 8123, or 8443 with clickhouses://");
  }
}

}  // namespace

ClickHouse::ClickHouse(const Url& url)
    : http_(server_of(url)), database_(url.path.empty() ? "" : url.path.front()) {}

Result ClickHouse::run(std::string_view statement, const Settings& settings) {
  constexpr size_t usual_query_size = 262'144;
  Settings all = settings;
  if (statement.size() >= usual_query_size) {
    all.emplace("max_query_size", fmt::to_string(statement.size() + 1));
  }
  return post(std::move(all), once(statement));
}

void ClickHouse::insert(std::string_view statement, const ByteSource& source,
                        const Settings& settings) {
  Settings all = settings;
  all.emplace("query", statement);
  all.emplace("input_format_native_allow_types_conversion", "0");
  post(std::move(all), source);
}

Result ClickHouse::post(Settings settings, const ByteSource& source) {
  const Deadline deadline(limits_);
  const std::string query_id = "drumlin-" + random_id();
  settings.insert(standing_settings.begin(), standing_settings.end());
  // A replicated table drops a block that equals a recent one, even if that has since been deleted.
  settings.emplace("insert_deduplication_token", query_id);
  if (!database_.empty()) settings.emplace("database", database_);
  std::string query = "query_id=" + query_id;
  for (const auto& [name, value] : settings) {
    query += fmt::format("&{}={}", name, percent_encode(value));
  }
  try {
    const Http::Response response = http_.post(query, source, deadline);
    check(http_, response);
    return {parse_rows(response.body),
            number_after(http_.header("X-ClickHouse-Summary").value_or(""), R"("written_rows":")")};
  } catch (const Error& error) {
    // A statement outlives its connection.
    if (deadline.passed() || is_failure(error, Failure::connection_lost)) kill(query_id);
    throw;
  }
}

void ClickHouse::kill(const std::string& query_id) {
  const std::string statement = fmt::format("KILL QUERY WHERE query_id = '{}' SYNC", query_id);
  try {
    http_.post("", once(statement), Deadline({.timeout = cancel_timeout, .interruptible = false}));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the caller has the error that matters
  }
}

}  // namespace drumlin::driver
