#include "feed/format.h"

#include <fmt/format.h>

#include "feed/json_lines.h"

namespace drumlin::feed {
namespace {

class JsonFormat final : public Format {
 public:
  void decode(const Chunk& chunk, Records& records) override { decode_json_lines(chunk, records); }
};

}  // namespace

std::unique_ptr<Format> make_format(const FeedSettings& settings) {
  const std::string& name = settings.format;
  if (name.empty() || name == "json") return std::make_unique<JsonFormat>();
  throw Error("usage.unknown-format", fmt::format("there is no format '{}'", name), "use json");
}

}  // namespace drumlin::feed
