#include "feed/files/containers.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "contract/avro/file.h"
#include "feed/files/csv.h"
#include "feed/files/decoding.h"
#include "feed/files/json_documents.h"
#include "feed/files/parquet.h"

namespace drumlin::feed {
namespace {

using namespace std::string_view_literals;

class AvroLines final : public Converter {
 public:
  AvroLines(InputPtr bytes, std::string name) : Converter(std::move(bytes), std::move(name)) {}

  void describe(Chunk& chunk) override { chunk.schema = schema_; }

 private:
  bool produce(std::string& out) override {
    try {
      if (!file_) {
        file_.emplace([this](std::span<char> into) { return source().wait(into); });
        schema_ = std::make_shared<const Declared>(
            Declared{.fields = file_->schema().fields(), .definition = file_->definition()});
      }
      while (file_->next(out)) {
        if (out.size() >= size_t{256} << 10) return true;
      }
      return false;
    } catch (const Error& error) {
      Diagnostic diagnostic = error.diagnostic();
      diagnostic.place.file = name();
      throw Error(std::move(diagnostic));
    }
  }

  std::optional<contract::avro::AvroFile> file_;
  DeclaredPtr schema_;
};

// Without this, each line of such a file would be a dead letter.
void refuse_binary(Lookahead& text, const std::string& name) {
  const auto refuse = [&](std::string_view what, std::string fix) {
    throw bad_input("feed.unknown-container", name, fmt::format("it is {}", what), std::move(fix));
  };
  if (text.starts_with("PK\3\4") || text.starts_with("\xD0\xCF\x11\xE0")) {
    refuse("a ZIP archive or a workbook", "unpack it, or save the sheet as CSV");
  }
  if (text.starts_with("BZh91AY") || text.starts_with("\xFD\x37zXZ") ||
      text.starts_with("\x04\x22\x4D\x18") || is_compressed(text)) {
    refuse("compressed twice, or with neither gzip nor zstd", "decompress it first");
  }
  const std::string_view start = text.seen().substr(0, 4);
  if (std::ranges::count(start, '\0') >= 2 && start.find_first_not_of('\0') < start.size()) {
    refuse("binary, or in UTF-16 or UTF-32 with no byte order mark",
           "name its encoding, as in --encoding UTF-16LE");
  }
}

bool looks_like_json(Lookahead& text) {
  const auto first = [&] { return text.seen().find_first_not_of(" \t\r\n\xEF\xBB\xBF"); };
  while (first() == std::string_view::npos) {
    if (text.seen().size() > max_line_bytes || !text.see_more()) return true;
  }
  // A header may start with a name in brackets.
  const std::string_view start = text.seen().substr(first(), 2);
  return (start.front() == '{' || start.front() == '[') && !is_letter(start.back());
}

bool is_csv(Lookahead& text, const std::string& name, const FeedSettings& settings) {
  if (settings.format == "csv") return true;
  std::string plain = lower(name);
  for (const std::string_view suffix : {".gz", ".gzip", ".zst", ".zstd"}) {
    if (plain.ends_with(suffix)) plain.resize(plain.size() - suffix.size());
  }
  const bool named = plain.ends_with(".csv") || plain.ends_with(".tsv") || plain.ends_with(".tab");
  const bool may_be = settings.format == "salesforce"
                          ? !plain.contains(".json") && !plain.ends_with(".ndjson")
                          : settings.format.empty() && (named || !settings.delimiter.empty());
  return may_be && !looks_like_json(text);
}

}  // namespace

InputPtr open_lines(InputPtr bytes, const std::string& name, const FeedSettings& settings) {
  auto content = decompressed(std::make_unique<Lookahead>(std::move(bytes)), name);
  if (settings.format == "parquet" || content->starts_with("PAR1\x15")) {
    return open_parquet(std::move(content), name);
  }
  if (settings.format == "avro" || content->starts_with(contract::avro::file_magic)) {
    return std::make_unique<AvroLines>(std::move(content), name);
  }
  if (settings.format.empty() && lower(name).ends_with(".parquet")) {
    return open_parquet(std::move(content), name);
  }
  content = in_utf8(std::move(content), name, settings.encoding);
  refuse_binary(*content, name);
  if (is_csv(*content, name, settings)) return open_csv(std::move(content), name, settings);
  return open_json(std::move(content), name, settings.records);
}

}  // namespace drumlin::feed
