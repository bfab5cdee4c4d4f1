#include "sql/model/tags.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "sql/model/tag_lines.h"

namespace drumlin::sql {
namespace {

class TagReader {
 public:
  explicit TagReader(const Script& script) : script_(script), dialect_(script.dialect()) {}

  Tags read() {
    for (const TagLine& tag : find_tag_lines(script_)) {
      const bool repeats =
          tag.name == "rename" || tag.name == "key" || tag.name == "track" || tag.name == "ignore";
      if (!seen_.try_emplace(tag.name, tag).second && !repeats) {
        fail(tag, "tag.repeated", fmt::format("@{} is given twice", tag.name),
             "keep one; a file has one target");
      }
      apply(tag);
    }
    if (tags_.target) {
      check_mode();
      check_columns();
      tags_.strategy = strategy_;
    }
    for (const auto& [name, tag] : seen_) {
      if (tags_.target || name == "rename") continue;
      fail(tag, "tag.no-target", fmt::format("@{} needs a @target", name),
           "add `-- @target schema.table` above a SELECT");
    }
    return tags_;
  }

 private:
  [[noreturn]] void fail(const TagLine& tag, std::string code, std::string message,
                         std::string next_step) const {
    throw Error(script_.source().diagnostic(tag.span, std::move(code), std::move(message),
                                            std::move(next_step)));
  }

  [[noreturn]] void bad_value(const TagLine& tag, std::string_view wanted) const {
    const std::string_view given = script_.text(tag.value);
    fail(tag, "tag.bad-value",
         given.empty() ? fmt::format("@{} needs {}", tag.name, wanted)
                       : fmt::format("@{} needs {}, not '{}'", tag.name, wanted, given),
         "put any remark after a second --");
  }

  std::vector<std::string> columns(const TagLine& tag, std::string_view wanted) const {
    std::vector<std::string> names;
    for (const Identifier& word : split_names(dialect_, script_.text(tag.value))) {
      if (word.text.empty()) bad_value(tag, wanted);
      names.push_back(dialect_.stored_name(word));
    }
    if (names.empty()) bad_value(tag, wanted);
    return names;
  }

  std::string column(const TagLine& tag) const {
    const std::vector<std::string> names = columns(tag, "one column's name");
    if (names.size() != 1) bad_value(tag, "one column's name");
    return names.front();
  }

  void add_columns(const TagLine& tag, std::vector<std::string>& list) const {
    for (const std::string& name : columns(tag, "column names")) {
      if (!contains(list, name)) list.push_back(name);
    }
  }

  bool contains(const std::vector<std::string>& list, std::string_view name) const {
    return std::ranges::any_of(list, [&](const auto& it) { return dialect_.same_name(it, name); });
  }

  void apply(const TagLine& tag) {
    const std::string word = lower(script_.text(tag.value));
    AuditNames& audit = strategy_.audit;
    if (tag.name == "target") set_target(tag);
    if (tag.name == "scd") set_type(tag, word);
    if (tag.name == "key") add_columns(tag, strategy_.key);
    if (tag.name == "track") add_columns(tag, strategy_.track);
    if (tag.name == "ignore") add_columns(tag, strategy_.ignore);
    if (tag.name == "updated_at") strategy_.updated_at = column(tag);
    if (tag.name == "scope") set_scope(tag);
    if (tag.name == "rename") add_rename(tag);
    if (tag.name == "audit_prefix") audit.prefix = column(tag);
    if (tag.name == "scd_hash") audit.hash = column(tag);
    if (tag.name == "scd_is_active") audit.is_active = column(tag);
    if (tag.name == "scd_effective_start") audit.effective_start = column(tag);
    if (tag.name == "scd_effective_end") audit.effective_end = column(tag);
    if (tag.name == "deletes") {
      if (word != "ignore" && word != "close") bad_value(tag, "ignore or close");
      strategy_.deletes = word == "close" ? Deletes::close : Deletes::ignore;
    }
    if (tag.name == "append" || tag.name == "current_view") {
      if (!word.empty()) bad_value(tag, "nothing after it");
      if (tag.name == "append") strategy_.mode = WriteMode::append;
      if (tag.name == "current_view") strategy_.current_view = true;
    }
  }

  void set_target(const TagLine& tag) {
    try {
      tags_.target = dialect_.parse_table_name(script_.text(tag.value));
      tags_.target_span = tag.value;
    } catch (const Error&) {
      bad_value(tag, "a table's name, such as schema.table");
    }
  }

  void set_type(const TagLine& tag, std::string_view word) {
    using enum WriteMode;
    static const std::map<std::string_view, WriteMode> types{{"0", scd0}, {"1", scd1}, {"2", scd2},
                                                             {"3", scd3}, {"4", scd4}, {"6", scd6}};
    if (word.starts_with("type")) word = trim(word.substr(4));
    const auto type = types.find(word);
    if (type == types.end()) bad_value(tag, "0, 1, 2, 3, 4 or 6");
    strategy_.mode = type->second;
  }

  void set_scope(const TagLine& tag) {
    strategy_.scope = script_.text(tag.value);
    if (const auto problem = check_expression(dialect_, strategy_.scope)) {
      fail(tag, "tag.bad-scope", fmt::format("@scope is not one condition: {}", problem->message),
           "write it on one line as it would follow WHERE, such as source = 'crm'");
    }
  }

  void add_rename(const TagLine& tag) {
    constexpr std::string_view wanted = "a column's old name and its new one";
    std::vector<Identifier> words = split_names(dialect_, script_.text(tag.value));
    const auto joins = [](const std::string& word) {
      return word == "to" || word == "as" || word == "->";
    };
    if (words.size() == 3 && joins(lower(words[1].text))) words.erase(words.begin() + 1);
    if (words.size() != 2 || words[0].text.empty() || words[1].text.empty()) bad_value(tag, wanted);
    const Rename rename{dialect_.stored_name(words[0]), dialect_.stored_name(words[1])};
    if (rename.from == rename.to) bad_value(tag, wanted);
    for (const Rename& other : tags_.renames) {
      if (dialect_.same_name(other.from, rename.from) || dialect_.same_name(other.to, rename.to)) {
        conflict(tag, fmt::format("another @rename has {} or {}", rename.from, rename.to));
      }
    }
    tags_.renames.push_back(rename);
  }

  [[noreturn]] void conflict(const TagLine& tag, std::string message) const {
    fail(tag, "tag.conflict", std::move(message), "remove one of them");
  }

  void refuse(std::initializer_list<std::string_view> names, std::string_view reason) const {
    for (const std::string_view name : names) {
      if (const auto tag = seen_.find(name); tag != seen_.end()) {
        conflict(tag->second, fmt::format("@{} does not go with {}", name, reason));
      }
    }
  }

  void check_mode() const {
    using enum WriteMode;
    const WriteMode mode = strategy_.mode;
    if (seen_.contains("append")) {
      refuse({"scd", "key", "track", "ignore", "updated_at", "deletes", "scope", "current_view"},
             "@append, which only adds rows");
    } else if (!seen_.contains("scd")) {
      fail(seen_.at("target"), "tag.no-strategy", "nothing says how to write this target",
           "add `-- @scd 1` or `-- @scd 2` with `-- @key COLUMN`, or `-- @append`");
    } else if (strategy_.key.empty()) {
      fail(seen_.at("scd"), "tag.no-key", "@scd needs a @key",
           "add `-- @key COLUMN`, naming the columns that identify a row");
    }
    if (mode == scd0 || mode == scd1 || mode == scd3) {
      refuse({"current_view"}, "a type that keeps one row per key");
    }
  }

  void check_columns() const {
    for (const std::string& name : strategy_.ignore) {
      if (contains(strategy_.key, name) || contains(strategy_.track, name)) {
        conflict(seen_.at("ignore"), fmt::format("{} is in @ignore and in @key or @track", name));
      }
    }
    for (const std::string& name : strategy_.track) {
      if (contains(strategy_.key, name)) {
        conflict(seen_.at("track"), fmt::format("{} is in @track and in @key", name));
      }
    }
  }

  const Script& script_;
  const Dialect& dialect_;
  /// The first line of each tag.
  std::map<std::string_view, TagLine> seen_;
  Strategy strategy_;
  Tags tags_;
};

}  // namespace

Tags read_tags(const Script& script) { return TagReader(script).read(); }

}  // namespace drumlin::sql
