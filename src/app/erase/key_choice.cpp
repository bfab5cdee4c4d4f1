#include "app/erase/key_choice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "app/feed/drift_keeper.h"
#include "base/text.h"
#include "batch/number.h"
#include "state/erasures.h"
#include "state/feeds.h"

namespace drumlin::app {
namespace {

class Names {
 public:
  Names(Session& session, const Table& table)
      : dialect_(session.dialect()),
        table_(table),
        fields_(state::FeedState(session.store(), dialect_.name_key(table.name)).fields()),
        guidance_(DriftKeeper(session, table.name, {}).guidance()) {}

  /// With no value yet. `name` is a field's or a column's, now or before a rename.
  std::optional<KeyPart> find(const std::string& name) const {
    std::optional<KeyPart> part = find_stored(name);
    // Until a declared rename is applied, the old column takes the new name's values.
    for (const auto& [old_name, last] : guidance_.shape.renames) {
      const bool has_column = part && dialect_.find_column(table_, part->column) != nullptr;
      if (has_column || last != name) continue;
      if (std::optional<KeyPart> old = find_stored(old_name)) part = std::move(old);
    }
    if (!part) return std::nullopt;
    for (const Rename& rename : guidance_.joined) {
      if (dialect_.same_name(rename.from, part->column)) part = {rename.to, field_of(rename.to)};
    }
    std::string column = part->column;
    for (const Rename& rename : guidance_.joined | std::views::reverse) {
      if (!dialect_.same_name(rename.to, column)) continue;
      column = rename.from;
      part->former.push_back({column, field_of(column)});
    }
    return part;
  }

 private:
  std::string field_of(const std::string& column) const {
    const auto field = std::ranges::find(fields_, column, &state::StoredField::column);
    return field == fields_.end() ? column : field->field;
  }

  std::optional<KeyPart> find_stored(const std::string& name) const {
    const auto field = std::ranges::find(fields_, name, &state::StoredField::field);
    if (field != fields_.end()) return KeyPart{field->column, name};
    const Column* column = dialect_.find_column(table_, name);
    if (column == nullptr) column = dialect_.find_column(table_, dialect_.own_name(name));
    if (column == nullptr) return std::nullopt;
    return KeyPart{column->name, field_of(column->name)};
  }

  const Dialect& dialect_;
  const Table& table_;
  std::vector<state::StoredField> fields_;
  feed::Guidance guidance_;
};

// What a writer has said outranks what the table declares.
std::vector<std::string> writers_key(Session& session, const Table& table,
                                     const sql::Model* model) {
  if (model != nullptr && !model->tags.strategy->key.empty()) return model->tags.strategy->key;
  return state::Erasures(session.store(), session.dialect().name_key(table.name)).key_fields();
}

std::vector<std::string> primary_key(const Table& table) {
  const auto primary = std::ranges::find(table.unique_keys, true, &UniqueKey::primary);
  return primary == table.unique_keys.end() ? std::vector<std::string>{} : primary->columns;
}

Error bad_key(const Table& table, const std::vector<std::string>& key) {
  if (key.empty()) {
    return {"usage.bad-key", fmt::format("the key of {} is not known", to_string(table.name)),
            "name a column of it: --key COLUMN=VALUE"};
  }
  const auto option = [](const std::string& name) { return fmt::format("--key {}=VALUE", name); };
  return {"usage.bad-key",
          fmt::format("the key of {} is {}", to_string(table.name), fmt::join(key, ", ")),
          fmt::format("give {}", fmt::join(std::views::transform(key, option), " "))};
}

}  // namespace

Key choose_key(Session& session, const Table& table, const sql::Model* model,
               std::span<const std::string> typed) {
  const Names names(session, table);
  const std::vector<std::string> written = writers_key(session, table, model);
  const std::vector<std::string> known = written.empty() ? primary_key(table) : written;

  Key key;
  for (const auto& [at, word] : std::views::enumerate(typed)) {
    const size_t equals = word.find('=');
    std::optional<KeyPart> part;
    if (equals != std::string::npos) part = names.find(word.substr(0, equals));
    const size_t value = part ? equals + 1 : 0;
    // Base64 ends in '='. Before anything else, that is far more likely a misspelt name.
    const bool is_named = equals != std::string::npos && !word.ends_with('=');
    if (!part && !is_named && known.size() == typed.size()) part = names.find(known[at]);
    if (!part) throw bad_key(table, known);
    part->text = word.substr(value);
    const Column* column = session.dialect().find_column(table, part->column);
    part->is_number = column != nullptr && column->type.is_number() && is_number(part->text);
    key.push_back(std::move(*part));
  }
  if (written.empty()) {
    std::ranges::sort(key, {}, &KeyPart::field);
    return key;
  }

  // Any other column would miss the versions and partial updates that lack its value.
  Key ordered;
  for (const std::string& name : written) {
    const auto part =
        std::ranges::find(key, names.find(name).value_or(KeyPart{}).column, &KeyPart::column);
    if (part == key.end() || key.size() != written.size()) throw bad_key(table, known);
    ordered.push_back(*part);
  }
  return ordered;
}

}  // namespace drumlin::app
