#include "feed/targeting.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "base/diagnostic.h"
#include "dialect/types.h"
#include "feed/column_names.h"

namespace drumlin::feed {
namespace {

// A column that is not text can only become text with someone's approval.
TextUse text_use_of(const Type& column, TextUse so_far) {
  if (column.kind == TypeKind::text) return so_far;
  return column.kind == TypeKind::json ? TextUse::json : TextUse::any;
}

bool can_park_in(const Column& column) {
  const Type& type = column.type;
  return column.generation == Generation::none &&
         (type.kind == TypeKind::json || (type.kind == TypeKind::text && !type.length));
}

Destination destination_for(const Dialect& dialect, const Column& column, TextUse text_use) {
  const Traits& traits = dialect.traits();
  const bool verbatim = traits.verbatim_json && column.type.spelling != "jsonb";
  return {.column = column,
          .rules = {.text_use = text_use,
                    .parses_json = column.type.kind == TypeKind::json && !verbatim,
                    .text_holds_nul = traits.text_holds_nul},
          .required = !column.nullable && column.expression.empty() &&
                      column.generation == Generation::none && !traits.implicit_defaults};
}

class Targeter {
 public:
  Targeter(const Dialect& dialect, std::optional<Table> live, FieldColumns& fields,
           const Guidance& guidance)
      : dialect_(dialect), fields_(fields), guidance_(guidance) {
    target_ = {.table = std::move(live), .twins = guidance.twins};
    for (auto& named : fields) by_column_[dialect.name_key(named.second.column)] = &named;
  }

  Target make(std::vector<std::string> key) && {
    follow_declared_renames();
    if (target_.table) {
      for (const Rename& rename : guidance_.joined) follow_join(rename);
      for (Column& column : target_.table->columns) add(column);
    }
    for (const std::string& column : guidance_.withdrawn) {
      const auto* named = field_of(column);
      if (named != nullptr && !has_column(named->first)) target_.withdrawn.push_back(named->first);
    }
    for (std::string& field : key) field = holder_of(target_, field);
    target_.key = std::move(key);
    return std::move(target_);
  }

 private:
  bool has_column(const std::string& field) const {
    const auto found = fields_.find(field);
    return target_.table && found != fields_.end() &&
           dialect_.find_column(*target_.table, found->second.column) != nullptr;
  }

  FieldColumns::value_type* field_of(const std::string& column) const {
    const auto found = by_column_.find(dialect_.name_key(column));
    return found == by_column_.end() ? nullptr : found->second;
  }

  void send(const std::string& from, const std::string& to) {
    if (from == to) return;
    for (std::string& holder : std::views::values(target_.renamed)) {
      if (holder == from) holder = to;
    }
    target_.renamed[from] = to;
  }

  // Until the new name has a column, the old one's takes the values of both.
  void follow_declared_renames() {
    std::map<std::string, std::string> holders;
    for (const auto& [old_name, last] : guidance_.shape.renames) {
      if (!has_column(last) && has_column(old_name)) holders.emplace(last, old_name);
    }
    for (const auto& [old_name, last] : guidance_.shape.renames) {
      const std::string& holder = holders.contains(last) ? holders.at(last) : last;
      send(old_name, holder);
      send(last, holder);
    }
  }

  void follow_join(const Rename& rename) {
    const auto* from = field_of(rename.from);
    const auto* to = field_of(rename.to);
    if (from == nullptr || to == nullptr) return;
    if (!target_.renamed.contains(from->first))
      send(from->first, std::string(holder_of(target_, to->first)));
    // On ClickHouse the new column's default is the old one, which is for other writers.
    for (Column& column : target_.table->columns) {
      const bool follows = column.expression == dialect_.quote(rename.from) ||
                           column.expression == "`" + rename.from + "`";
      if (follows && column.name == rename.to) column.expression.clear();
    }
  }

  // The writers ask the table for defaults, so it is shown to have this one.
  void give_default(Destination& destination, Column& column, const FieldDefault& given) const {
    const bool is_flag = given.text == "true" || given.text == "false";
    const ValueKind written = is_flag ? ValueKind::boolean : ValueKind::number;
    BatchColumn trial(column.name, column.type, true, 1);
    const bool as_text = given.is_text || column.type.kind == TypeKind::text;
    if (column.type.kind == TypeKind::json ||
        store(trial, 0, {as_text ? ValueKind::text : written, given.text}, destination.rules) !=
            Misfit::none) {
      throw Error("feed.bad-default",
                  fmt::format("the default of '{}' does not fit its column, of type {}",
                              *destination.field, dialect_.types().name(column.type)),
                  "change it under `defaults` in drumlin.toml");
    }
    column.expression = dialect_.literal(given.text);
    destination.column = column;
    destination.required = false;
    destination.defaulted = true;
  }

  void add(Column& column) {
    if (column.generation == Generation::computed) return;
    if (dialect_.same_name(column.name, dialect_.own_name(extra_word))) {
      if (can_park_in(column)) target_.extra = destination_for(dialect_, column, TextUse::json);
      return;
    }
    auto* named = field_of(column.name);
    if (named == nullptr) {
      return target_.destinations.push_back(destination_for(dialect_, column, TextUse::text));
    }
    auto& [name, field] = *named;
    field.awaited.reset();
    field.text_use = text_use_of(column.type, field.text_use);
    if (target_.renamed.contains(name)) return;
    target_.by_field[name] = target_.destinations.size();
    Destination& destination =
        target_.destinations.emplace_back(destination_for(dialect_, column, field.text_use));
    destination.field = name;
    destination.rules.base64 = guidance_.binary.contains(name);
    for (const auto& [defaulted, given] : guidance_.shape.defaults) {
      if (holder_of(target_, defaulted) == name) give_default(destination, column, given);
    }
  }

  const Dialect& dialect_;
  FieldColumns& fields_;
  const Guidance& guidance_;
  std::unordered_map<std::string, FieldColumns::value_type*> by_column_;
  Target target_;
};

}  // namespace

Target make_target(const Dialect& dialect, std::optional<Table> live, std::vector<std::string> key,
                   FieldColumns& fields, const Guidance& guidance) {
  return Targeter(dialect, std::move(live), fields, guidance).make(std::move(key));
}

const std::string& holder_of(const Target& target, const std::string& field) {
  const auto found = target.renamed.find(field);
  return found == target.renamed.end() ? field : found->second;
}

}  // namespace drumlin::feed
