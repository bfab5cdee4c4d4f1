#include "feed/format.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "feed/formats/cells.h"
#include "feed/formats/connectors.h"
#include "feed/formats/debezium.h"
#include "feed/formats/hubspot.h"
#include "feed/formats/metadata.h"
#include "feed/formats/salesforce.h"
#include "feed/json_lines.h"

namespace drumlin::feed {
namespace {

// Records with no envelope, from whatever container.
class Plain final : public Format {
 public:
  explicit Plain(FeedSettings settings) : settings_(std::move(settings)) {
    const std::vector<DeclaredPtr> all = read_metadata(settings_.metadata);
    if (all.size() > 1) {
      throw Error("feed.bad-metadata",
                  fmt::format("the metadata declares {} kinds of record, and these records do not "
                              "say which they are",
                              all.size()),
                  "give one schema, or name the records' --format");
    }
    if (all.empty()) return;
    declared_ = std::make_shared<const Declared>(
        Declared{.fields = all.front()->fields, .definition = all.front()->definition});
  }

  void decode(const Chunk& chunk, Records& records) override {
    decode_json_lines(chunk, records, declared_);
    read_cells(chunk, settings_, records);
  }

 private:
  FeedSettings settings_;
  DeclaredPtr declared_;
};

std::unique_ptr<Format> make_plain(const FeedSettings& settings) {
  return std::make_unique<Plain>(settings);
}

struct Maker {
  std::string_view name;
  std::unique_ptr<Format> (*make)(const FeedSettings&);
};

constexpr std::array makers{Maker{"json", make_plain},        Maker{"csv", make_plain},
                            Maker{"parquet", make_plain},     Maker{"avro", make_plain},
                            Maker{"debezium", make_debezium}, Maker{"salesforce", make_salesforce},
                            Maker{"hubspot", make_hubspot},   Maker{"singer", make_singer},
                            Maker{"airbyte", make_airbyte}};

void check_options(const FeedSettings& settings) {
  const auto require = [](bool sound, std::string_view option, std::string_view allowed) {
    if (sound) return;
    throw Error("usage.bad-format-option", fmt::format("the {} must be {}", option, allowed));
  };
  const std::string& delimiter = settings.delimiter;
  const bool is_mark = delimiter.size() == 1 && delimiter.front() > 0 &&
                       !is_digit(delimiter.front()) &&
                       !std::string_view("\"\r\n").contains(delimiter.front());
  require(delimiter.empty() || delimiter == "tab" || is_mark, "delimiter",
          "tab, or one ASCII character other than a digit, a quote or a line break");
  require(settings.header_line >= 0, "header line", "1 or more");
  const std::string& order = settings.date_order;
  require(order.empty() || order == "dmy" || order == "mdy", "date order", "dmy or mdy");
  const std::string& mark = settings.decimal_mark;
  require(mark.empty() || mark == "." || mark == ",", "decimal mark", "a point or a comma");
}

}  // namespace

std::unique_ptr<Format> make_format(const FeedSettings& settings) {
  check_options(settings);
  if (settings.format.empty()) return make_plain(settings);
  std::string names;
  for (const Maker& maker : makers) {
    if (maker.name == settings.format) return maker.make(settings);
    names += fmt::format("{}{}", names.empty() ? "" : ", ", maker.name);
  }
  throw Error("usage.unknown-format", fmt::format("there is no format '{}'", settings.format),
              "use one of " + names);
}

}  // namespace drumlin::feed
