#include "migrate/aim.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/digest.h"
#include "base/overloaded.h"
#include "dialect/ddl.h"
#include "sql/model/references.h"
#include "sql/syntax/lexer.h"

namespace drumlin::migrate {
namespace {

namespace ast = sql::ast;
using sql::Token;
using Role = sql::Reference::Role;

struct Mention {
  Role role;
  TableName table;
  sql::Span span;
};

std::string obstacle_in(const ast::AlterTable& alter) {
  for (const ast::AlterAction& action : alter.actions) {
    if (std::holds_alternative<ast::RenameTable>(action.node)) return "it renames the table";
    if (std::holds_alternative<ast::DropConstraint>(action.node)) {
      return "a copy's constraints have other names";
    }
    if (std::holds_alternative<ast::OtherAction>(action.node)) {
      return "it changes something other than columns, which may reach beyond a copy";
    }
  }
  return {};
}

class Reading {
 public:
  Reading(const Dialect& dialect, const std::string& statement)
      : dialect_(dialect),
        script_(sql::Script::parse(dialect, "", statement)),
        text_(script_.source().text()) {
    if (script_.statements().size() != 1) return;
    sql::Lexer(dialect.engine(), text_).read_statement(tokens_);
    for (const auto& [role, name] : sql::references(dialect, script_.statements().front())) {
      if (role == Role::schema) continue;
      TableName table;
      for (const ast::Name& part : name) {
        table = {table.schema, table.name, dialect.stored_name(part.identifier())};
      }
      mentions_.push_back({role, table, ast::span_of(name)});
    }
    read_index();
  }

  Survey survey() const {
    Survey result;
    if (tokens_.empty()) return {.obstacle = "it is not one statement"};
    result.obstacle = classify(result.kind);
    for (const Mention& each : mentions_) {
      if (each.role == Role::qualifier) continue;
      (each.role == Role::read ? result.reads : result.writes).push_back(each.table);
      if (each.role == Role::temporary) result.obstacle = "its table is temporary";
      if (is_ambiguous(each)) {
        result.obstacle = fmt::format("it uses the name {} for two things", each.table.name);
      }
    }
    if (has("ON", "CLUSTER")) result.obstacle = "it runs on a cluster";
    if (has("ON", "CONSTRAINT")) result.obstacle = "a copy's constraints have other names";
    if (has("SETVAL", "(")) result.obstacle = "it sets a sequence";
    if (std::ranges::any_of(tokens_, [](const Token& it) { return it.is("REFERENCES"); })) {
      result.obstacle = "its foreign key would bind a real table";
    }
    if (result.obstacle.empty() && result.writes.empty())
      result.obstacle = "it names no table to write";
    return result;
  }

  std::vector<std::string> called_names() const {
    std::vector<std::string> names;
    for (size_t at = 0; at < tokens_.size(); ++at) {
      if (is(at + 1, "(") && !is_mentioned(tokens_[at])) names.push_back(name_at(at));
    }
    return names;
  }

  std::string aimed(const Redirect& redirect) const {
    std::map<uint32_t, std::pair<uint32_t, std::string>> edits;
    const auto replace = [&](sql::Span span, std::string text) {
      edits[span.begin] = {span.end, std::move(text)};
    };
    for (const Mention& each : mentions_) {
      if (each.role == Role::qualifier) continue;
      const TableName other = redirect(each.table);
      replace(each.span, dialect_.quote(other));
      for (const sql::Span span : qualifiers(each)) replace(span, dialect_.quote(other.name));
    }
    for (size_t at = 1; at < tokens_.size(); ++at) {
      // ClickHouse may put IF NOT EXISTS here, and its names belong to the table anyway.
      const bool names_one =
          tokens_[at - 1].is("CONSTRAINT") && !dialect_.ddl().abilities().mutations;
      if (!names_one && at != index_name_) continue;
      replace(tokens_[at].span, "_drumlin_rehearsal_" + digest(name_at(at)).substr(0, 12));
    }
    std::string text;
    uint32_t copied = 0;
    for (const auto& [begin, edit] : edits) {
      text.append(text_, copied, begin - copied).append(edit.second);
      copied = edit.first;
    }
    return text.append(text_, copied);
  }

 private:
  bool has(sql::Word first, sql::Word second) const {
    return std::ranges::adjacent_find(tokens_, [&](const Token& a, const Token& b) {
             return a.is(first) && b.is(second);
           }) != tokens_.end();
  }

  bool is(size_t at, sql::Word word) const { return at < tokens_.size() && tokens_[at].is(word); }

  // Empty unless the token is a name.
  std::string name_at(size_t at) const {
    if (at >= tokens_.size()) return {};
    const Token& token = tokens_[at];
    const std::string_view text = script_.text(token.span);
    if (token.kind == sql::TokenKind::word) return dialect_.stored_name({std::string(text), false});
    if (token.kind != sql::TokenKind::quoted_name) return {};
    std::string buffer;
    return std::string(sql::unquote(dialect_.engine(), text, '\\', buffer));
  }

  // CREATE [UNIQUE] INDEX ... [name] ON [ONLY] table, for which there is no grammar.
  void read_index() {
    if (!is(0, "CREATE") || !is(is(1, "UNIQUE") ? 2 : 1, "INDEX")) return;
    size_t at = 2;
    while (at < tokens_.size() && !is(at, "ON")) ++at;
    if (!is(at - 1, "INDEX") && !is(at - 1, "CONCURRENTLY")) index_name_ = at - 1;
    at += is(at + 1, "ONLY") ? 2 : 1;
    if (name_at(at).empty()) return;
    Mention mention{Role::written, {.name = name_at(at)}, tokens_[at].span};
    for (; is(at + 1, ".") && !name_at(at + 2).empty(); at += 2) {
      mention.table = {mention.table.schema, mention.table.name, name_at(at + 2)};
      mention.span.end = tokens_[at + 2].span.end;
    }
    mentions_.push_back(std::move(mention));
    is_index_ = true;
  }

  // A table whose engine or parent is somewhere else would pass its rows on.
  std::string obstacle_in(const ast::CreateTable& create) const {
    const std::string_view engine = create.layout.engine.text;
    const bool local =
        engine.empty() || (engine.ends_with("MergeTree") && !engine.starts_with("Replicated") &&
                           !engine.starts_with("Shared"));
    const bool plain = has("CREATE", "TABLE") || has("REPLACE", "TABLE") ||
                       has("TRANSIENT", "TABLE") || has("UNLOGGED", "TABLE");
    if (local && plain && !create.opaque && create.copies.empty()) return {};
    return "its table would be tied to something that is not a copy";
  }

  std::string classify(Survey::Kind& kind) const {
    using enum Survey::Kind;
    return std::visit(
        Overloaded{[&](const ast::AlterTable& it) { return migrate::obstacle_in(it); },
                   [&](const ast::CreateTable& it) {
                     kind = creates_table;
                     return obstacle_in(it);
                   },
                   [&](const ast::CreateView& it) -> std::string {
                     kind = creates_view;
                     if (it.recursive) return "its view reads itself";
                     return it.materialized ? "a materialized view would follow real tables" : "";
                   },
                   [&](const ast::OtherStatement& it) -> std::string {
                     if (!is_index_) kind = removes;
                     return is_index_ || !it.tables.empty()
                                ? ""
                                : "Drumlin does not know what it touches";
                   },
                   [&](const auto&) {
                     kind = changes_rows;
                     return std::string();
                   }},
        script_.statements().front().node);
  }

  bool is_mentioned(const Token& token) const {
    return std::ranges::any_of(mentions_, [&](const Mention& it) {
      return it.span.begin <= token.span.begin && token.span.end <= it.span.end;
    });
  }

  // The `t` of each column `t.a`, and the `s.t` of each `s.t.a`.
  std::vector<sql::Span> qualifiers(const Mention& mention) const {
    std::vector<sql::Span> spans;
    for (size_t at = 1; at < tokens_.size(); ++at) {
      if (is(at + 1, ".") && !is(at - 1, ".") && !is_mentioned(tokens_[at]) &&
          dialect_.same_name(name_at(at), mention.table.name)) {
        spans.push_back(tokens_[at].span);
      }
    }
    for (const Mention& each : mentions_) {
      if (each.role == Role::qualifier && dialect_.same_name(each.table.name, mention.table.name)) {
        spans.push_back(each.span);
      }
    }
    return spans;
  }

  // Its qualifiers might mean an alias, a column or a table of another schema.
  bool is_ambiguous(const Mention& mention) const {
    if (qualifiers(mention).empty()) return false;
    for (size_t at = 1; at < tokens_.size(); ++at) {
      if (!is(at + 1, ".") && !is_mentioned(tokens_[at]) &&
          dialect_.same_name(name_at(at), mention.table.name)) {
        return true;
      }
    }
    return std::ranges::any_of(mentions_, [&](const Mention& it) {
      return it.role != Role::qualifier && it.table != mention.table &&
             dialect_.same_name(it.table.name, mention.table.name);
    });
  }

  const Dialect& dialect_;
  sql::Script script_;
  std::string text_;
  std::vector<Token> tokens_;
  std::vector<Mention> mentions_;
  bool is_index_ = false;
  /// The token that names the index. 0: none does.
  size_t index_name_ = 0;
};

}  // namespace

Survey survey(const Dialect& dialect, const std::string& statement) {
  return Reading(dialect, statement).survey();
}

std::vector<std::string> called_names(const Dialect& dialect, const std::string& sql) {
  return Reading(dialect, sql).called_names();
}

std::string aimed(const Dialect& dialect, const std::string& statement, const Redirect& redirect) {
  return Reading(dialect, statement).aimed(redirect);
}

}  // namespace drumlin::migrate
