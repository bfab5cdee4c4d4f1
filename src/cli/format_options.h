// The options that say how records are written.
#pragma once

#include <CLI/CLI.hpp>

#include "schema/feed_settings.h"

namespace drumlin::cli {

/// `prepare` is called with each option, and may set it against others.
inline void add_format_options(
    CLI::App& command, FeedSettings& settings,
    const std::function<void(CLI::Option*)>& prepare = [](auto*) {}) {
  const auto add = [&](const char* name, auto& value, const char* shown, const char* help) {
    CLI::Option* option =
        command.add_option(name, value, help)->option_text(shown)->group("Reading");
    prepare(option);
    return option;
  };
  add("--format", settings.format, "NAME",
      "json, csv, parquet, avro, debezium, salesforce, hubspot, singer or airbyte (default: what "
      "the file's name or first bytes tell, else json)");
  add("--metadata", settings.metadata, "FILE",
      "Declares the fields: describe(), property definitions, a catalogue or a schema")
      ->take_all()
      ->allow_extra_args(false);
  add("--records", settings.records, "PATH",
      "The member of a JSON document that holds its records");
  add("--encoding", settings.encoding, "NAME", "Of text with no byte order mark (default: UTF-8)");
  add("--delimiter", settings.delimiter, "CHAR", "CSV: one character, or tab (default: found)");
  add("--header-line", settings.header_line, "N", "CSV: the line that names the columns");
  add("--date-order", settings.date_order, "dmy|mdy", "CSV: how to read 01/02/2024");
  add("--decimal-mark", settings.decimal_mark, "CHAR",
      "CSV: ',' reads 1.234,5 and '.' reads 1,234.5");
}

}  // namespace drumlin::cli
