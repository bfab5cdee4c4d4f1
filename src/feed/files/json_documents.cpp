#include "feed/files/json_documents.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

#include "base/text.h"
#include "contract/json.h"
#include "feed/record_builder.h"

namespace drumlin::feed {
namespace {

constexpr size_t nowhere = std::string_view::npos;

// Follows strings and brackets, and checks nothing else: the decoder does that.
struct Nesting {
  int64_t depth = 0;
  bool in_string = false;
  bool escaped = false;

  void take(char c) {
    if (in_string) {
      in_string = escaped || c != '"';
      escaped = !escaped && c == '\\';
    } else if (c == '"') {
      in_string = true;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (c == '}' || c == ']') {
      --depth;
    }
  }
  bool is_open() const { return depth > 0 || in_string; }
};

class Documents final : public Converter {
 public:
  Documents(InputPtr source, std::string name, std::string member)
      : Converter(std::move(source), std::move(name)), member_(std::move(member)) {
    for (const auto step : member_ | std::views::split('.')) {
      path_.push_back(contract::json_string(std::string_view(step)));
    }
  }

 private:
  /// What the value that is being read is for.
  enum class Use { none, record, key, ignored };

  bool produce(std::string& out) override {
    constexpr size_t piece_bytes = size_t{256} << 10;
    const bool more = source().append_to(in_, piece_bytes).has_value();
    std::string_view rest = in_;
    while (!rest.empty()) {
      if (use_ != Use::none) {
        read_value(rest, use_ == Use::record ? out : scratch_);
      } else if (rest.starts_with(byte_order_mark)) {
        rest.remove_prefix(byte_order_mark.size());
      } else if (more && byte_order_mark.starts_with(rest)) {
        break;
      } else if (passes_over(rest.front(), out)) {
        rest.remove_prefix(1);
      }
    }
    in_ = std::string(rest);
    if (use_ != Use::record && scratch_.size() > max_line_bytes) scratch_.clear();
    if (more) return true;
    if (nesting_.is_open()) throw fault("a value that starts here is cut short", value_line_);
    if (level_ > 0) throw fault("it is cut short: a closing bracket is missing", line_);
    if (use_ == Use::record) end_value(out);
    return false;
  }

  // Between values: true if the character is punctuation, and otherwise a value begins with it.
  bool passes_over(char c, std::string& out) {
    line_ += c == '\n' ? 1 : 0;
    if (is_blank(c) || c == ',') return true;
    const bool in_array = level_ > path_.size();
    if (level_ > 0 && c == (in_array ? ']' : '}')) {
      if (--level_ == 0 && !path_.empty() && !std::exchange(found_, false)) {
        throw bad_input("feed.bad-document", name(),
                        fmt::format("a document has no array or object '{}'", member_),
                        "name the member that holds the records with --records", line_);
      }
      return true;
    }
    if (level_ == 0 && c == (path_.empty() ? '[' : '{')) return ++level_ > 0;
    if (level_ == 0 || in_array) return begin_value(Use::record, out);
    if (!after_key_) return begin_value(Use::key, out);
    if (c == ':') return true;
    after_key_ = false;
    if (scratch_ != path_[level_ - 1]) return begin_value(Use::ignored, out);
    const bool last = level_ == path_.size();
    found_ = found_ || (last && (c == '[' || c == '{' || c == 'n'));
    if (c == (last ? '[' : '{')) return ++level_ > 0;
    return begin_value(last && c == '{' ? Use::record : Use::ignored, out);
  }

  bool begin_value(Use use, std::string& out) {
    use_ = use;
    value_line_ = line_;
    last_ = '\0';
    scratch_.clear();
    for (; use == Use::record && lines_written_ + 1 < line_; ++lines_written_) out += '\n';
    return false;
  }

  void end_value(std::string& out) {
    if (use_ == Use::record) {
      out += '\n';
      ++lines_written_;
    }
    after_key_ = use_ == Use::key;
    use_ = Use::none;
    nesting_ = {};
  }

  // Blanks are left out, but for those between two words: without them, `1 2` would be 12.
  void read_value(std::string_view& rest, std::string& out) {
    const auto is_word = [](char c) {
      return c != '\0' && !std::string_view("{}[],:\"").contains(c);
    };
    while (!rest.empty()) {
      if (nesting_.in_string && !nesting_.escaped) {
        const auto special = [](char c) { return c == '"' || c == '\\' || c == '\n'; };
        const size_t plain = std::ranges::find_if(rest, special) - rest.begin();
        out += rest.substr(0, plain);
        rest.remove_prefix(plain);
        if (rest.empty()) return;
      }
      const char c = rest.front();
      if (nesting_.in_string && c == '\n') throw fault("a string is not closed", line_);
      if (last_ == '\0') bare_ = c != '{' && c != '[' && c != '"';
      const bool ends_word = c == '\n' || (level_ > 0 && (c == ',' || c == ']' || c == '}'));
      if (bare_ && last_ != '\0' && ends_word) return end_value(out);
      rest.remove_prefix(1);
      if (!bare_ && !nesting_.in_string && is_blank(c)) {
        line_ += c == '\n' ? 1 : 0;
        spaced_ = true;
        continue;
      }
      if (std::exchange(spaced_, false) && is_word(last_) && is_word(c)) out += ' ';
      out += c;
      last_ = c == '\0' ? ' ' : c;
      if (bare_) continue;
      nesting_.take(c);
      if (!nesting_.is_open()) return end_value(out);
    }
  }

  Error fault(std::string_view problem, int64_t line) const {
    return bad_input("feed.bad-document", name(), problem, "mend the JSON, or fetch it again",
                     line);
  }

  std::string member_;
  /// The keys that lead to the records, in quotes.
  std::vector<std::string> path_;
  std::string in_;
  /// How many of the objects on that path are open, and then the array of records.
  size_t level_ = 0;
  bool after_key_ = false;
  bool found_ = false;
  int64_t line_ = 1;
  int64_t lines_written_ = 0;

  Use use_ = Use::none;
  std::string scratch_;
  Nesting nesting_;
  int64_t value_line_ = 0;
  /// The value is a number, a word or not JSON at all.
  bool bare_ = false;
  bool spaced_ = false;
  char last_ = '\0';
};

// The lines at the start of a text that are not blank, waited for one by one.
class FirstLines {
 public:
  explicit FirstLines(Lookahead& text) : text_(text) {}

  /// Empty at the end, and past the longest line that is read.
  std::string next(bool wait = true) {
    for (size_t scanned = at_; at_ <= max_line_bytes;) {
      const size_t end = text_.seen().find('\n', scanned);
      scanned = text_.seen().size();
      if (end == nowhere && wait && scanned <= max_line_bytes && text_.see_more()) continue;
      std::string_view line = text_.seen().substr(at_, end - at_);
      scanned = at_ += line.size() + (end == nowhere ? 0 : 1);
      if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
      if (!trim(line).empty())
        return std::string(line.substr(0, line.find_last_not_of(" \t\r") + 1));
      if (end == nowhere) break;
    }
    return {};
  }

 private:
  Lookahead& text_;
  size_t at_ = 0;
};

// What follows the line's first value, or nothing if that does not end on it.
std::optional<std::string_view> after_value(std::string_view line, Nesting& nesting) {
  for (size_t at = 0; at < line.size(); ++at) {
    nesting.take(line[at]);
    if (!nesting.is_open()) return line.substr(at + 1);
  }
  return std::nullopt;
}

bool is_one_object(std::string_view line) {
  Nesting nesting;
  return line.starts_with('{') && after_value(line, nesting) == "";
}

bool opens_records(std::string_view line) {
  if (!line.starts_with('[')) return line.starts_with('{');
  line = trim(line.substr(1));
  return line.empty() || line.front() == '{' || line.front() == ']';
}

// JSON Lines may have bad lines, its first among them.
bool is_json_lines(Lookahead& text, const std::string& name) {
  FirstLines lines(text);
  std::string line = lines.next();
  size_t others = 0;
  bool has_brace = false;
  for (; !line.empty() && !opens_records(trim(line)); line = lines.next(), ++others) {
    has_brace = has_brace || line.contains('{');
    if (has_brace && others >= 100) return true;
  }
  if (line.empty()) {
    if (others <= 1 || has_brace) return true;
    throw Error({.code = "feed.not-json-lines",
                 .message = fmt::format("{} is not JSON: it has no JSON object on any line", name),
                 .next_step = "if it is CSV, give --format csv",
                 .place = {.file = name}});
  }
  const std::string_view first = trim(line);
  Nesting nesting;
  if (const auto rest = after_value(first, nesting)) {
    // A tab parts a message's key from its value.
    const bool more = !rest->starts_with('\t') && trim(*rest).find_first_of("{,") == 0;
    if (first.front() == '{' && !more) return true;
    return is_one_object(lines.next(false));
  }
  if (first.front() == '[') return false;
  if (nesting.in_string || line.size() >= max_line_bytes) return true;
  const std::string second = lines.next();
  return second.empty() || (second.starts_with('{') && !first.ends_with('[')) ||
         (is_one_object(second) && is_one_object(lines.next(false)));
}

}  // namespace

InputPtr open_json(std::unique_ptr<Lookahead> text, const std::string& name,
                   const std::string& member) {
  if (member.empty() && is_json_lines(*text, name)) return text;
  return std::make_unique<Documents>(std::move(text), name, member);
}

}  // namespace drumlin::feed
