#include "feed/evolution.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include "contract/fields.h"
#include "dialect/types.h"
#include "schema/fit.h"

namespace drumlin::feed {
namespace {

bool has_values(const Finding& finding) { return infer(finding.evidence).has_value(); }

// The nearest to a declared type that the engine has. None leaves the type to the values.
std::optional<Type> column_type(Type type, const Types& types) {
  using enum TypeKind;
  if (type.kind == unknown || type.kind == null) return std::nullopt;
  if (type.is_nested()) return Type::json();
  const bool as_text = type.kind == enumeration || type.kind == interval || type.kind == other ||
                       (type.kind == time && type.zoned);
  if (as_text) return Type::text();
  // Finer values are then parked.
  if (type.kind == time || type.kind == timestamp) {
    if (!types.storable(type) || type.kind == time) type.scale = std::min(type.scale, 6);
  }
  if (type.kind == decimal && !type.precision && types.storable(type) != type) return std::nullopt;
  return types.storable(type) ? std::optional(type) : std::nullopt;
}

TextUse use_for(const Type& type) {
  if (type.kind == TypeKind::json) return TextUse::json;
  return type.is_number() || type.kind == TypeKind::boolean ? TextUse::any : TextUse::text;
}

}  // namespace

Evolution::Evolution(const Dialect& dialect, Need base, std::vector<std::string> key,
                     FieldColumns fields, std::optional<Table> live, Guidance guidance)
    : dialect_(dialect),
      base_(std::move(base)),
      key_(std::move(key)),
      fields_(std::move(fields)),
      guidance_(std::move(guidance)) {
  for (const auto& [name, field] : fields_) {
    if (field.awaited) awaited_.emplace_back(name, "new field in an earlier load");
  }
  set_table(std::move(live));
  if (guidance_.shape.renames.empty() || !live_) return;
  name_renamed_fields();
  set_table(live_);
  news_ = !renames().empty();
}

void Evolution::guide(Guidance guidance) {
  guidance_ = std::move(guidance);
  set_table(live_);
}

void Evolution::set_table(std::optional<Table> live) {
  live_ = std::move(live);
  Target target = make_target(dialect_, live_, key_, fields_, guidance_);
  for (const std::string& name : std::views::keys(target.renamed)) {
    if (const auto found = fields_.find(name); found != fields_.end())
      found->second.awaited.reset();
  }
  std::erase_if(awaited_, [&](const auto& entry) { return !fields_.at(entry.first).awaited; });
  const auto essence = [](const Target& it) {
    const auto binary = it.destinations | std::views::transform(&Destination::rules) |
                        std::views::transform(&ValueRules::base64);
    return std::tuple(std::tie(it.table, it.by_field, it.twins, it.renamed, it.withdrawn),
                      binary | std::ranges::to<std::vector>());
  };
  if (!target_ || essence(*target_) != essence(target)) {
    target_ = std::make_shared<const Target>(std::move(target));
  }
}

ColumnNames Evolution::column_names() const {
  return {dialect_, live_ ? live_->columns : std::span<const Column>(),
          std::views::values(fields_) | std::views::transform(&FieldColumn::column) |
              std::ranges::to<std::vector>()};
}

// A declared rename needs the names of both its columns, though no record may have had the new one.
void Evolution::name_renamed_fields() {
  ColumnNames names = column_names();
  for (const auto& [old_name, last] : guidance_.shape.renames) {
    for (const std::string& name : {last, old_name}) {
      if (fields_.contains(name)) continue;
      if (auto column = names.take_existing(name)) fields_[name] = {std::move(*column)};
    }
    if (fields_.contains(old_name) && !fields_.contains(last)) {
      fields_[last] = {names.take_new(last), fields_.at(old_name).text_use};
    }
  }
}

// The columns that hold a field under its old name.
std::vector<Rename> Evolution::renames() const {
  std::vector<Rename> renames;
  for (const auto& [old_name, last] : guidance_.shape.renames) {
    if (holder_of(*target_, last) != old_name || !fields_.contains(last)) continue;
    renames.push_back({fields_.at(old_name).column, fields_.at(last).column});
  }
  return renames;
}

// Gives columns to the fields that have none, and says whether any got one that the table has.
bool Evolution::name_fields(const std::map<std::string, Newcomer>& unnamed) {
  if (unnamed.empty()) return false;
  ColumnNames names = column_names();
  bool adopted = false;
  std::vector<std::string> fresh;
  for (std::string& name :
       names.in_choosing_order(std::views::keys(unnamed) | std::ranges::to<std::vector>())) {
    const std::optional<TextUse> use = unnamed.at(name).text_use;
    if (auto column = names.take_existing(name)) {
      fields_[name] = {std::move(*column), use == TextUse::json ? TextUse::json : TextUse::text};
      adopted = true;
    } else if (use) {
      fresh.push_back(std::move(name));
    }
  }

  const size_t cap = guidance_.shape.max_columns;
  const size_t taken = (live_ ? live_->columns.size() : 0) + awaited_.size();
  const auto is_key = [&](const std::string& name) {
    return std::ranges::contains(target_->key, name);
  };
  // The key gets its columns in any case.
  const size_t room =
      std::max<size_t>(cap - std::min(cap, taken), std::ranges::count_if(fresh, is_key));
  if (fresh.size() > room) {
    std::ranges::stable_sort(fresh, std::greater(), [&](const std::string& name) {
      return std::pair(is_key(name), unnamed.at(name).weight);
    });
    fresh.resize(room);
  }
  for (const std::string& name : fresh) fields_[name] = {names.take_new(name)};
  return adopted;
}

void Evolution::declare(std::span<const DeclaredColumn> columns, std::string_view reason) {
  std::vector<DeclaredColumn> typed;
  std::map<std::string, Newcomer> unnamed;
  for (const DeclaredColumn& column : columns) {
    const auto type = column_type(column.type, dialect_.types());
    if (!type) continue;
    const std::string& field = holder_of(*target_, column.field);
    typed.push_back({field, *type, column.changed, column.pinned});
    if (!fields_.contains(field)) unnamed[field] = {use_for(*type), -std::ssize(typed)};
  }
  if (name_fields(unnamed)) set_table(live_);

  for (const DeclaredColumn& column : typed) {
    if (!fields_.contains(column.field)) continue;
    const std::string why =
        fmt::format("declared as {} by {}", contract::type_name(column.type), reason);
    if (const auto live = target_->by_field.find(column.field); live == target_->by_field.end()) {
      await_declared(column, why);
    } else if (column.changed) {
      wish_declared(target_->destinations[live->second].column, column.type, why);
    }
    if (column.changed || !declared_.contains(column.field)) {
      const bool pinned =
          column.pinned || (declared_.contains(column.field) && declared_.at(column.field).pinned);
      declared_[column.field] = {column.field, column.type, column.changed, pinned};
    }
  }
}

// Where the schemas of one batch disagree, the column is made to hold the values of all.
void Evolution::await_declared(const DeclaredColumn& declared, const std::string& reason) {
  FieldColumn& field = fields_.at(declared.field);
  Type type = declared.type;
  TextUse use = use_for(type);
  if (!field.awaited) awaited_.emplace_back(declared.field, reason);
  if (field.awaited && declared_.contains(declared.field)) {
    const Types& types = dialect_.types();
    if (types.holds(*field.awaited, type) || field.text_use == TextUse::json) return;
    const std::optional<Type> both = merged(field.awaited, type);
    if (!both && type.kind != TypeKind::json) use = TextUse::any;
    type = both.value_or(type.kind == TypeKind::json ? type : Type::text());
  }
  news_ |= field.awaited != type;
  field.awaited = std::move(type);
  field.text_use = use;
}

void Evolution::wish_declared(const Column& column, const Type& type, const std::string& reason) {
  if (dialect_.types().holds(column.type, type)) return;
  Wish& wish = wishes_[column.name];
  const bool widens = join(column.type, type).has_value();
  std::optional<Type>& wished = widens ? wish.wider : wish.other;
  if (wished == type) return;
  wished = type;
  wish.wider_asked &= !widens;
  if (widens) wish.other.reset();
  wish.reason = reason;
  news_ = true;
}

void Evolution::ask_for_null(const std::string& field, std::string reason) {
  Wish& wish = wishes_[fields_.at(field).column];
  if (std::exchange(wish.null, true)) return;
  wish.reason = std::move(reason);
  news_ = true;
}

// What to ask for, given that `asked` was and `needed` is needed too. None: nothing new.
std::optional<Type> Evolution::merged(const std::optional<Type>& asked, const Type& needed) const {
  if (!asked) return needed;
  const std::optional<Type> both = join(*asked, needed);
  return both && both != asked && dialect_.types().storable(*both) ? both : std::nullopt;
}

void Evolution::await_column(FieldColumn& field, const Evidence& evidence) {
  const Inferred inferred = *infer(evidence);
  if (!field.awaited) field.text_use = inferred.text_use;
  if (auto type = merged(field.awaited, inferred.type)) {
    field.awaited = std::move(type);
    news_ = true;
  }
}

void Evolution::wish_for(const Destination& destination, const Evidence& evidence,
                         const std::string& reason) {
  const Column& column = destination.column;
  const Types& types = dialect_.types();
  const auto lacks = [&](const std::optional<Type>& type) {
    return type && !types.holds(column.type, *type);
  };
  if (evidence.has(Misfit::null)) ask_for_null(*destination.field, reason);
  if (const auto found = declared_.find(*destination.field); found != declared_.end()) {
    const DeclaredColumn& declared = found->second;
    if (declared.pinned || lacks(declared.type)) {
      if (!wishes_.contains(column.name)) wish_declared(column, declared.type, reason);
      return;
    }
  }
  Wish& wish = wishes_[column.name];
  bool changed = false;
  if (const auto wider = wider_type(column.type, evidence, types); lacks(wider)) {
    if (auto type = merged(lacks(wish.wider) ? wish.wider : std::nullopt, *wider)) {
      wish.wider = std::move(type);
      wish.wider_asked = false;
      changed = true;
    }
  }
  if (auto other = other_type(column.type, evidence); lacks(other) && !wish.other) {
    wish.other = std::move(other);
    changed = true;
  }
  if (changed || !wish.wider_asked) wish.reason = reason;
  news_ |= changed;
}

void Evolution::observe(const Routing& routing, std::string_view file, int64_t first_line) {
  std::map<std::string, Newcomer> unnamed;
  for (const Finding& finding : routing.findings()) {
    if (fields_.contains(finding.field) || target_->renamed.contains(finding.field)) continue;
    unnamed[finding.field] = {
        infer(finding.evidence).transform([](const Inferred& it) { return it.text_use; }),
        finding.parked};
  }
  if (name_fields(unnamed)) return set_table(live_);
  for (const Finding& finding : routing.findings()) {
    const auto named = fields_.find(finding.field);
    if (named == fields_.end() || target_->renamed.contains(finding.field)) continue;
    const std::string place = fmt::format("{}:{}", file, first_line + finding.line);
    if (const auto live = target_->by_field.find(finding.field); live != target_->by_field.end()) {
      wish_for(target_->destinations[live->second], finding.evidence,
               fmt::format("{} at {}", explain(finding), place));
    } else if (has_values(finding) &&
               !(named->second.awaited && declared_.contains(finding.field))) {
      if (!named->second.awaited) awaited_.emplace_back(finding.field, "new field at " + place);
      await_column(named->second, finding.evidence);
    }
  }
  const bool lacks_place =
      !target_->table || !awaited_.empty() || (routing.parks() && !target_->extra);
  news_ |= !asked_ && lacks_place && routing.accepted() > 0;
}

NeededColumn Evolution::needed(const Destination& destination) {
  const Column& column = destination.column;
  NeededColumn needed{.name = column.name, .type = column.type, .nullable = column.nullable};
  const auto found = wishes_.find(column.name);
  if (found == wishes_.end()) return needed;

  Wish& wish = found->second;
  const bool widen_first = wish.wider && !std::exchange(wish.wider_asked, true);
  news_ |= widen_first && wish.other;
  if (wish.other && !widen_first) {
    needed.type = *wish.other;
  } else if (wish.wider && column.type.kind != TypeKind::json &&
             !(column.type.kind == TypeKind::text && wish.wider->kind != TypeKind::text)) {
    needed.type = *wish.wider;
  }
  needed.nullable |= wish.null;
  needed.reason = wish.reason;
  return needed;
}

Need Evolution::take_need() {
  news_ = false;
  asked_ = true;
  Need need = base_;
  need.columns.clear();
  for (const Destination& destination : target_->destinations) {
    if (destination.field) need.columns.push_back(needed(destination));
  }
  need.renames = renames();
  for (const Rename& rename : need.renames) {
    std::ranges::find(need.columns, rename.from, &NeededColumn::name)->name = rename.to;
  }
  for (const auto& [name, reason] : awaited_) {
    const FieldColumn& field = fields_.at(name);
    need.columns.push_back({.name = field.column,
                            .type = *field.awaited,
                            .nullable = !std::ranges::contains(target_->key, name),
                            .reason = reason});
  }
  need.columns.push_back({.name = dialect_.own_name(extra_word),
                          .type = target_->extra ? target_->extra->column.type : Type::json(),
                          .nullable = !target_->extra || target_->extra->column.nullable,
                          .reason = "holds the values that have no column yet"});
  need.columns.append_range(base_.columns);
  for (const std::string& name : target_->key) {
    if (fields_.contains(name)) need.key.push_back(fields_.at(name).column);
  }
  return need;
}

std::string Evolution::explain(const Finding& finding) const {
  if (const auto live = target_->by_field.find(finding.field); live != target_->by_field.end()) {
    const Column& column = target_->destinations[live->second].column;
    const Type& type = column.type;
    if (finding.kind == ValueKind::null && finding.misfit == Misfit::none &&
        std::ranges::contains(std::views::values(target_->twins), column.name)) {
      return "a null that the rename under review must not fill";
    }
    return feed::explain(finding.kind, finding.misfit, dialect_.types().name(type));
  }
  if (target_->renamed.contains(finding.field))
    return "the record has another value under the field's other name";
  if (finding.kind == ValueKind::null && !target_->key.empty())
    return "a null under what may be a field's new name";
  if (fields_.contains(finding.field)) return "its column has not been added yet";
  if (!has_values(finding)) return feed::explain(finding.kind, Misfit::none, "");
  return fmt::format("the table has reached the limit of {} columns", guidance_.shape.max_columns);
}

}  // namespace drumlin::feed
