#include "project/shape_section.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "base/text.h"
#include "dialect/types.h"
#include "plan/policy.h"

namespace drumlin::project {
namespace {

void for_each_key(Section& feed, std::string_view table,
                  const std::function<void(Section&, const std::string&)>& read) {
  feed.section(table, [&](Section& section) {
    for (const std::string& name : section.keys()) read(section, name);
  });
}

Coercion read_type(Section& types, const std::string& field) {
  const std::string name = lower(types.required_text(field));
  if (name == "epoch_seconds") return {Type::timestamp(6, true), 1'000'000};
  if (name == "epoch_milliseconds") return {Type::timestamp(6, true), 1000};
  Type type = duckdb_types().parse(name).type;
  using enum TypeKind;
  const auto kinds = {boolean, integer, decimal, floating, text, date, time, timestamp, uuid, json};
  if (!std::ranges::contains(kinds, type.kind) || (type.kind == time && type.zoned)) {
    throw types.bad_value(
        field, fmt::format("is '{}', which is not a type for a field", name),
        "use text, boolean, integer, bigint, decimal(P,S), double, date, time, "
        "timestamp, timestamptz, epoch_seconds, epoch_milliseconds, uuid or json");
  }
  type.spelling.clear();
  return {std::move(type)};
}

std::map<std::string, std::string> read_renames(Section& feed) {
  std::map<std::string, std::string> steps;
  for_each_key(feed, "rename", [&](Section& section, const std::string& old_name) {
    steps[old_name] = section.required_text(old_name);
  });
  std::map<std::string, std::string> renames = steps;
  for (auto& [old_name, last] : renames) {
    for (size_t taken = 0; steps.contains(last); ++taken) {
      if (taken == steps.size()) {
        throw feed.bad_value("rename", fmt::format("leads from '{}' round in a circle", old_name),
                             "write each as OLD = \"NEW\"");
      }
      last = steps.at(last);
    }
  }
  return renames;
}

}  // namespace

FeedShape read_shape(Section& feed, std::span<const std::string> key) {
  using Texts = std::vector<std::string>;
  FeedShape shape{.renames = read_renames(feed),
                  .exclude = feed.texts("exclude").value_or(Texts())};
  const auto last_name = [&](const std::string& field) {
    return shape.renames.contains(field) ? shape.renames.at(field) : field;
  };
  for_each_key(feed, "types", [&](Section& section, const std::string& field) {
    shape.types[last_name(field)] = read_type(section, field);
  });
  for_each_key(feed, "defaults", [&](Section& section, const std::string& field) {
    auto [text, quoted] = section.scalar(field).value();
    shape.defaults[last_name(field)] = {std::move(text), quoted};
  });
  for_each_key(feed, "computed", [&](Section& section, const std::string& column) {
    shape.computed[column] = section.required_text(column);
  });
  shape.promote = feed.texts("promote").value_or(Texts());
  shape.unfold = feed.flag("unfold").value_or(false) || !shape.computed.empty();
  const int64_t cap = feed.count("max_columns").value_or(FeedShape::usual_max_columns);
  if (cap < 1 || std::cmp_greater(cap, FeedShape::most_columns)) {
    throw feed.bad_value("max_columns",
                         fmt::format("must be from 1 to {}", FeedShape::most_columns));
  }
  shape.max_columns = static_cast<size_t>(cap);

  for (const std::string& path : shape.promote) {
    if (path.find_first_of(".[") != std::string::npos) continue;
    throw feed.bad_value("promote", fmt::format("has '{}', which is not inside a field", path),
                         "write a path, such as address.city or emails[0].value");
  }
  for (const std::string& field : key) {
    const auto names_it = [&](const std::string& pattern) { return plan::matches(pattern, field); };
    if (std::ranges::none_of(shape.exclude, names_it)) continue;
    throw feed.bad_value("exclude", fmt::format("covers '{}', which is in the key", field));
  }
  return shape;
}

}  // namespace drumlin::project
