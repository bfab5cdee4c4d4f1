// Joins: their conditions, the columns that USING merges, and the sides that may be missing.
#include <algorithm>
#include <array>
#include <ranges>

#include "sql/bind/clauses.h"

namespace drumlin::sql::bind {
namespace {

using JoinKind = ast::Join::Kind;

// One side's column of a USING.
struct Key {
  Relation* relation = nullptr;
  size_t position = 0;
  BoundColumn column;
};

Key find_key(const ast::Name& name, std::span<Relation> side, Scope& scope) {
  Binder& binder = scope.binder;
  const std::string key = binder.key(name);
  for (Relation& relation : side) {
    const auto position = relation.qualified_only ? std::nullopt : relation.rows.find(key);
    auto column = position ? bare_column_of(relation, *position, binder) : std::nullopt;
    if (column) return {&relation, *position, std::move(*column)};
  }
  Key missing{.column = {binder.stored(name)}};
  const auto unlisted = all_columns(side, name.span, scope).unlisted;
  const auto alias = scope.aliases.find(key);
  if (unlisted) {
    missing.column.value = binder.unlisted_column(*unlisted, missing.column.name);
  } else if (alias != scope.aliases.end() && binder.rules.alias_reuse == AliasReuse::anywhere) {
    missing.column.value = bind_alias(alias->second, scope);
  } else {
    report_unknown_column(name, side, scope);
  }
  return missing;
}

Value merged_key(const Value& left, const Value& right, JoinKind kind, Binder& binder) {
  Value value = binder.merge(Merge::join_key, std::array{left, right});
  const bool from_right =
      kind == JoinKind::right || kind == JoinKind::right_semi || kind == JoinKind::right_anti;
  const Value& kept = from_right ? right : left;
  if (kind != JoinKind::full && kind != JoinKind::inner) value.trace = kept.trace;
  if (binder.rules.nullability_is_typed) return value;
  if (kind != JoinKind::full && binder.is(Engine::duckdb)) value.operand = kept.operand;
  value.operand.nullable = kind == JoinKind::full ? left.operand.nullable || right.operand.nullable
                           : kind == JoinKind::inner
                               ? left.operand.nullable && right.operand.nullable
                               : kept.operand.nullable;
  return value;
}

void pad(std::span<Relation> side, const Binder& binder) {
  for (Relation& relation : side) {
    relation.padded = true;
    for (auto& [position, value] : relation.merged) {
      if (value) binder.pad_with_nulls(*value);
    }
  }
}

void pad_missing_sides(JoinKind kind, size_t start, size_t middle, Scope& scope) {
  const Binder& binder = scope.binder;
  if (!binder.joins_give_nulls) return;
  const std::span<Relation> relations = scope.relations;
  const bool both =
      kind == JoinKind::full || (kind == JoinKind::positional && binder.is(Engine::duckdb));
  if (both || kind == JoinKind::right || kind == JoinKind::right_semi ||
      kind == JoinKind::right_anti) {
    if (both || kind == JoinKind::right || binder.is(Engine::clickhouse)) {
      pad(relations.subspan(start, middle - start), binder);
    }
  }
  if (both || kind == JoinKind::left || kind == JoinKind::semi || kind == JoinKind::anti) {
    pad(relations.subspan(middle), binder);
  }
}

void bind_natural(const ast::Join& join, JoinKind kind, size_t start, size_t middle, Scope& scope) {
  const Binder& binder = scope.binder;
  const std::span<const Relation> relations = scope.relations;
  const Shape left = all_columns(relations.subspan(start, middle - start), join.span, scope);
  const auto on_right = [&](const BoundColumn& column) {
    const std::string key = binder.dialect.name_key(column.name);
    return std::ranges::any_of(relations.subspan(middle), [&](const Relation& right) {
      return right.rows.find(key).has_value();
    });
  };
  std::vector<ast::Name> names;
  for (const BoundColumn& column : left.columns) {
    if (on_right(column)) names.push_back({column.name, join.span, true});
  }
  bind_using(names, kind, start, middle, scope);
}

// Turns the columns called `name`, or `name.*` of a Nested, into their elements. With an alias they
// stay as they are, and the elements go under the alias. False if there are none.
bool unroll_columns(const std::string& name, const std::string& alias, Span span,
                    Relation& relation, Scope& scope) {
  Binder& binder = scope.binder;
  const auto is_unrolled = [&](const BoundColumn& column) {
    return (alias.empty() && column.name == name) || column.name.starts_with(name + ".");
  };
  if (std::ranges::none_of(relation.rows.columns(), is_unrolled)) return false;
  Shape shape = relation.rows.shape();
  for (BoundColumn& column : shape.columns) {
    if (!is_unrolled(column)) continue;
    binder.use(column.value.trace, span);
    column.value = {binder.typing.element(column.value.operand), column.value.trace};
    if (!alias.empty()) scope.define(alias + column.name.substr(name.size()), column.value);
  }
  if (alias.empty()) relation.rows = Rows(binder.dialect, std::move(shape));
  return true;
}

// A column's name without its table. Empty if the expression is something else.
std::string array_name(const ast::Expr& expr, const Scope& scope) {
  const auto* column = expr.as<ast::ColumnRef>();
  if (column == nullptr) return "";
  const std::span<const ast::Name> parts = column->parts;
  const bool qualified = parts.size() > 1 && find_relation({parts.data(), 1}, scope) != nullptr;
  std::string name;
  for (const ast::Name& part : parts.subspan(qualified ? 1 : 0)) {
    name.append(name.empty() ? "" : ".").append(part.text);
  }
  return name;
}

void bind_array_join(ast::List<ast::SelectItem> items, Scope& scope) {
  Binder& binder = scope.binder;
  const Temporarily usage(binder.usage, Usage::join);
  // The arrays are unrolled side by side, so each is read as it was before the join.
  Scope after(binder);
  after.relations = scope.relations;
  for (const ast::SelectItem& item : items) {
    const std::string alias = item.alias.empty() ? "" : binder.key(item.alias);
    const std::string name = array_name(*item.value, scope);
    const auto unroll = [&](size_t at) {
      Relation& relation = alias.empty() ? after.relations[at] : scope.relations[at];
      return unroll_columns(name, alias, item.value->span, relation, after);
    };
    if (!name.empty() && std::ranges::any_of(std::views::iota(0UZ, scope.relations.size()), unroll))
      continue;
    const Value array = bind_expression(*item.value, scope);
    after.define(alias.empty() ? name : alias, {binder.typing.element(array.operand), array.trace});
  }
  scope.relations = std::move(after.relations);
  for (auto& [name, element] : after.aliases) scope.aliases[name] = std::move(element);
}

void bind_join(const ast::Join& join, size_t start, Scope& scope) {
  Binder& binder = scope.binder;
  if (join.table == nullptr) return bind_array_join(join.arrays, scope);
  const size_t middle = scope.relations.size();
  bind_table(*join.table, scope);
  const size_t right_count = scope.relations.size() - middle;
  {
    const Temporarily visible(scope.join_start, start);
    bind_clause(join.on, Usage::join, scope);
    bind_clause(join.match_condition, Usage::join, scope);
  }
  // Snowflake's ASOF JOIN keeps the left rows that match nothing.
  const JoinKind kind = join.asof && binder.is(Engine::snowflake) ? JoinKind::left : join.kind;
  if (join.natural) {
    bind_natural(join, kind, start, middle, scope);
  } else {
    bind_using(join.using_columns, kind, start, middle, scope);
  }
  if (!join.using_alias.empty()) scope.relations[start].name = binder.stored(join.using_alias);

  if (binder.is(Engine::clickhouse)) return;
  const auto right = scope.relations.end() - static_cast<ptrdiff_t>(right_count);
  if (kind == JoinKind::semi || kind == JoinKind::anti) {
    scope.relations.erase(right, scope.relations.end());
  } else if (kind == JoinKind::right_semi || kind == JoinKind::right_anti) {
    scope.relations.erase(scope.relations.begin() + static_cast<ptrdiff_t>(start), right);
    for (Relation& relation : std::span(scope.relations).subspan(start)) relation.merged.clear();
  }
}

}  // namespace

void bind_using(std::span<const ast::Name> names, JoinKind kind, size_t start, size_t middle,
                Scope& scope) {
  Binder& binder = scope.binder;
  const std::span<Relation> relations = scope.relations;
  std::vector<std::pair<Key, Key>> keys;
  for (const ast::Name& name : names) {
    keys.emplace_back(find_key(name, relations.subspan(start, middle - start), scope),
                      find_key(name, relations.subspan(middle), scope));
    binder.use(keys.back().first.column.value.trace, name.span, Usage::join);
    binder.use(keys.back().second.column.value.trace, name.span, Usage::join);
  }
  pad_missing_sides(kind, start, middle, scope);

  Shape leading;
  for (auto& [left, right] : keys) {
    Value value = merged_key(left.column.value, right.column.value, kind, binder);
    if (right.relation != nullptr) right.relation->merged[right.position] = std::nullopt;
    if (left.relation != nullptr && !binder.rules.using_columns_first) {
      left.relation->merged[left.position] = std::move(value);
      continue;
    }
    if (left.relation != nullptr) left.relation->merged[left.position] = std::nullopt;
    leading.columns.push_back({left.column.name, std::move(value)});
  }
  if (leading.columns.empty()) return;
  scope.relations.insert(scope.relations.begin() + static_cast<ptrdiff_t>(start),
                         {Rows(binder.dialect, std::move(leading))});
}

void bind_joins(const ast::JoinedTable& joined, Scope& scope) {
  const size_t start = scope.relations.size();
  bind_table(*joined.first, scope);
  for (const ast::Join& join : joined.joins) bind_join(join, start, scope);
}

}  // namespace drumlin::sql::bind
