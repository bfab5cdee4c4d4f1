// The rows go as a CSV file to the user's stage, and one COPY loads it.
//
// The driver's own bulk ingest cannot serve. It starts by creating a stage, and DDL commits the
// open transaction; it loads in several statements; it matches names without case; and it would
// store JSON in a VARIANT as a string.
#include "warehouse/snowflake/bulk_load.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"
#include "batch/batch.h"
#include "driver/value_text.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

// Only an empty field without quotes is NULL, and a backslash is an ordinary character.
constexpr std::string_view copy_statement = R"(COPY INTO {} ({})
FROM (SELECT {} FROM {})
FILE_FORMAT = (TYPE = CSV FIELD_OPTIONALLY_ENCLOSED_BY = '"' ESCAPE_UNENCLOSED_FIELD = NONE
  EMPTY_FIELD_AS_NULL = TRUE NULL_IF = ())
ON_ERROR = ABORT_STATEMENT PURGE = TRUE)";

// A folder that only this user can read, removed at the end.
class PrivateFolder {
 public:
  PrivateFolder() {
    std::error_code ignored;
    std::string name = (fs::temp_directory_path(ignored) / "drumlin-XXXXXX").string();
    if (!mkdtemp(name.data())) {
      throw Error("file.unwritable", fmt::format("cannot make the folder {}", name),
                  "set TMPDIR to a folder with room for a batch");
    }
    path_ = name;
  }
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;
  ~PrivateFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

void append_value(std::string& csv, const BatchColumn& column, size_t row) {
  constexpr int64_t million = 1'000'000;
  const Type& type = column.type();
  const auto out = std::back_inserter(csv);
  switch (column.layout()) {
    case Layout::boolean: csv += column.boolean(row) ? "true" : "false"; break;
    case Layout::integer: fmt::format_to(out, "{}", column.integer(row)); break;
    case Layout::decimal: csv += driver::format_decimal(column.decimal(row), type.scale); break;
    case Layout::floating: fmt::format_to(out, "{}", column.floating(row)); break;
    case Layout::date: csv += driver::format_date(column.integer(row) / 86'400'000); break;
    case Layout::time: csv += driver::format_time(column.integer(row), million); break;
    case Layout::timestamp:
      csv +=
          driver::format_timestamp(column.integer(row), type.scale > 6 ? 1000 * million : million);
      if (type.zoned) csv += "+00:00";
      break;
    case Layout::text:
      if (type.kind == TypeKind::binary) {
        csv += '"';
        for (const char byte : column.text(row))
          fmt::format_to(out, "{:02x}", static_cast<uint8_t>(byte));
        csv += '"';
        break;
      }
      fmt::format_to(out, "\"{}\"", replace_all(column.text(row), "\"", "\"\""));
      break;
  }
}

std::string csv_of(const Batch& batch) {
  std::string csv;
  for (size_t row = 0; row < batch.rows(); ++row) {
    for (const BatchColumn& column : batch.columns()) {
      if (!column.is_null(row)) append_value(csv, column, row);
      csv += ',';
    }
    csv += "0\n";  // A field that nothing reads, so that a row of one NULL is not a blank line.
  }
  return csv;
}

std::string copy_of(const Dialect& dialect, const TableName& table, const Batch& batch,
                    const std::string& staged) {
  std::vector<std::string> values;
  for (const BatchColumn& column : batch.columns()) {
    const std::string field = fmt::format("${}", values.size() + 1);
    const bool json = column.type().kind == TypeKind::json;
    const bool binary = column.type().kind == TypeKind::binary;
    values.push_back(json     ? fmt::format("PARSE_JSON({})", field)
                     : binary ? fmt::format("TO_BINARY({}, 'HEX')", field)
                              : field);
  }
  return fmt::format(copy_statement, dialect.quote(table), dialect.quote_list(batch.column_names()),
                     fmt::join(values, ", "), staged);
}

// A COPY that finds no file succeeds, so the count is what shows that the upload worked.
void check_count(const driver::Adbc::Answer& answer, size_t expected) {
  const size_t at = std::ranges::find(answer.names, "rows_loaded") - answer.names.begin();
  size_t loaded = 0;
  for (const driver::Row& row : answer.rows) {
    if (at < row.size()) loaded += std::stoull(row[at].value_or("0"));
  }
  if (loaded == expected) return;
  throw driver::failure(driver::Failure::statement, "Snowflake",
                        fmt::format("COPY loaded {} of {} rows", loaded, expected));
}

void remove_staged(driver::Adbc& connection, const std::string& staged) {
  try {
    connection.set_limits({.timeout = driver::cancel_timeout, .interruptible = false});
    connection.execute("REMOVE " + staged);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the caller has the error that matters
  }
}

}  // namespace

void snowflake_bulk_load(driver::Adbc& connection, const Dialect& dialect, const TableName& table,
                         const Batch& batch) {
  const PrivateFolder folder;
  const fs::path file = folder.path() / "rows.csv";
  write_file(file, csv_of(batch));
  const std::string staged = fmt::format("@~/drumlin/{}/", random_id());
  try {
    connection.execute(
        fmt::format("PUT {} {}", dialect.literal("file://" + file.string()), staged));
    check_count(connection.query(copy_of(dialect, table, batch, staged)), batch.rows());
  } catch (const Error&) {
    remove_staged(connection, staged);
    throw;
  }
}

}  // namespace drumlin
