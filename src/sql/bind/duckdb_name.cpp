#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.h"
#include "dialect/types.h"
#include "sql/bind/output_name.h"

namespace drumlin::sql::bind {
namespace {

// DuckDB quotes a name that is any keyword at all. These are the ones that are likely as names.
constexpr std::string_view keywords =
    " action array comment data date day days first format hour hours index key label language "
    "last left level limit location minute minutes mode month months name names nullif offset "
    "order owner position quarter range repeat replace right role row rows second seconds "
    "sequence source start substring text time timestamp trim type user value values version week "
    "year years zone ";

std::string name_text(std::string_view name) {
  const bool plain =
      !name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, is_word_character);
  if (plain && !keywords.contains(" " + lower(name) + " ")) return std::string(name);
  return fmt::format("\"{}\"", replace_all(name, "\"", "\"\""));
}

// The types that DuckDB's grammar knows are printed by their own names, and others as written.
std::string type_text(std::string_view written) {
  const std::string word = lower(trim(written.substr(0, written.find_first_of("(["))));
  constexpr std::string_view known =
      ",int,integer,smallint,bigint,real,float,double precision,decimal,numeric,dec,boolean,"
      "varchar,text,char,timestamp,time,interval,timestamp with time zone,";
  if (!known.contains("," + word + ",")) return name_text(word == "date" ? "DATE" : written);
  if (word == "varchar" && written.contains('(')) return upper(written);
  const Types& types = Dialect::of(Engine::duckdb).types();
  return replace_all(types.name(types.parse(written).type), ",", ", ");
}

class DuckDbPrinter {
 public:
  DuckDbPrinter(const Source& source, Span span) : source_(source), span_(span) {}

  std::string print(const ast::Expr& expr) const {
    return std::visit(DuckDbPrinter(source_, expr.span), expr.node);
  }

  template <class Other>
  std::string operator()(const Other&) const {
    return std::string(source_.text(span_));
  }

  std::string operator()(const ast::Literal& literal) const {
    using enum ast::Literal::Kind;
    if (literal.kind == null) return "NULL";
    if (literal.kind == boolean) return fmt::format("CAST('{}' AS BOOLEAN)", literal.text.front());
    if (literal.kind == string) return fmt::format("'{}'", replace_all(literal.text, "'", "''"));
    std::string digits = replace_all(literal.text, "_", "");
    if (literal.kind != number || !lower(digits).contains('e')) return digits;
    double value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    const std::string shortest = fmt::format("{}", value);
    return shortest.find_first_of(".e") == std::string::npos ? shortest + ".0" : shortest;
  }

  std::string operator()(const ast::Interval& interval) const {
    if (interval.unit.empty()) return fmt::format("CAST({} AS INTERVAL)", print(*interval.value));
    std::string unit = lower(interval.unit);
    if (!unit.ends_with('s')) unit += 's';
    const std::string amount = fmt::format("CAST({} AS DOUBLE)", print(*interval.value));
    if (unit == "seconds" || unit == "milliseconds") return fmt::format("to_{}({})", unit, amount);
    const bool wide = unit == "hours" || unit == "minutes" || unit == "microseconds";
    return fmt::format("to_{}(CAST(trunc({}) AS {}))", unit, amount, wide ? "BIGINT" : "INTEGER");
  }

  std::string operator()(const ast::ColumnRef& column) const { return dotted(column.parts); }
  std::string operator()(const ast::Parenthesized& inner) const { return print(*inner.inner); }

  std::string operator()(const ast::Unary& unary) const {
    const std::string operand = print(*unary.operand);
    if (unary.op == ast::Unary::Op::logical_not) return fmt::format("(NOT {})", operand);
    const bool number = unary.operand->as<ast::Literal>() != nullptr && is_digit(operand.front());
    if (unary.op == ast::Unary::Op::negate && number) return "-" + operand;
    return fmt::format("{}({})", unary.spelling, operand);
  }

  std::string operator()(const ast::Binary& binary) const {
    using enum ast::BinaryOp;
    const std::string left = print(*binary.left);
    const std::string right = print(*binary.right);
    if (binary.op == at_time_zone) return fmt::format("main.timezone({}, {})", right, left);
    const std::string_view symbol = binary.op == equal          ? "="
                                    : binary.op == not_equal    ? "!="
                                    : binary.op == distinct     ? "IS DISTINCT FROM"
                                    : binary.op == not_distinct ? "IS NOT DISTINCT FROM"
                                                                : binary.spelling;
    return fmt::format("({} {} {})", left, symbol, right);
  }

  std::string operator()(const ast::Logical& logical) const {
    const bool all = logical.op == ast::Logical::Op::conjunction;
    return fmt::format("({})", list(logical.operands, all ? " AND " : " OR "));
  }

  std::string operator()(const ast::Is& is) const {
    using enum ast::Is::Test;
    if (is.test != true_value && is.test != false_value) {
      return fmt::format("({} IS {}NULL)", print(*is.operand), is.negated ? "NOT " : "");
    }
    return fmt::format("(CAST({} AS BOOLEAN) IS {}DISTINCT FROM {})", print(*is.operand),
                       is.negated ? "" : "NOT ", is.test == true_value);
  }

  std::string operator()(const ast::Between& between) const {
    const std::string test = fmt::format("({} BETWEEN {} AND {})", print(*between.operand),
                                         print(*between.low), print(*between.high));
    return between.negated ? fmt::format("(NOT {})", test) : test;
  }

  std::string operator()(const ast::In& in) const {
    if (in.values.size() == 1 && in.values[0]->as<ast::Subquery>() != nullptr) {
      const std::string test = fmt::format("({} = ANY{})", print(*in.operand), list(in.values));
      return in.negated ? fmt::format("(NOT {})", test) : test;
    }
    return fmt::format("({} {}IN ({}))", print(*in.operand), in.negated ? "NOT " : "",
                       list(in.values));
  }

  std::string operator()(const ast::Like& like) const {
    constexpr std::array symbols{"~~", "~~*", "~", "~~~", "~"};
    return fmt::format("({} {}{} {})", print(*like.operand), like.negated ? "!" : "",
                       symbols.at(static_cast<size_t>(like.kind)), print(*like.pattern));
  }

  std::string operator()(const ast::Case& choice) const {
    std::string text = "CASE ";
    for (const ast::When& when : choice.whens) {
      std::string condition = print(*when.condition);
      // The operand is printed again for each WHEN, so only a plain one is written out.
      if (choice.operand != nullptr) {
        const bool plain = choice.operand->as<ast::Case>() == nullptr &&
                           choice.operand->span.end - choice.operand->span.begin < 100;
        if (!plain) return std::string(source_.text(span_));
        condition = fmt::format("({} = {})", print(*choice.operand), condition);
      }
      text += fmt::format(" WHEN ({}) THEN ({})", condition, print(*when.result));
    }
    return fmt::format("{} ELSE {} END", text,
                       choice.otherwise != nullptr ? print(*choice.otherwise) : "NULL");
  }

  std::string operator()(const ast::Cast& cast) const {
    return fmt::format("{}CAST({} AS {})", cast.syntax == ast::Cast::Syntax::try_cast ? "TRY_" : "",
                       print(*cast.operand), type_text(cast.type.text));
  }

  std::string operator()(const ast::Call& call) const {
    if (call.syntax == ast::Call::Syntax::bare) return lower(call.name.back().text);
    std::string text = application(call);
    if (call.filter != nullptr) text += fmt::format(" FILTER (WHERE {})", print(*call.filter));
    return call.over != nullptr ? fmt::format("{} OVER ({})", text, window(*call.over)) : text;
  }

  std::string operator()(const ast::NamedArgument& argument) const {
    return fmt::format("{} := {}", name_text(argument.name.text), print(*argument.value));
  }

  std::string operator()(const ast::Array& array) const {
    return array.keyword ? fmt::format("(ARRAY[{}])", list(array.elements))
                         : fmt::format("main.list_value({})", list(array.elements));
  }

  std::string operator()(const ast::Row& row) const {
    return fmt::format("main.\"row\"({})", list(row.elements));
  }

  std::string operator()(const ast::Braces& braces) const {
    std::vector<std::string> members;
    for (const ast::Entry& entry : braces.entries) {
      const auto* label = braces.map ? nullptr : entry.key->as<ast::Literal>();
      if (label == nullptr) return std::string(source_.text(span_));
      members.push_back(fmt::format("{} := {}", name_text(label->text), print(*entry.value)));
    }
    return fmt::format("main.struct_pack({})", fmt::join(members, ", "));
  }

  std::string operator()(const ast::Subscript& subscript) const {
    return fmt::format("{}[{}]", print(*subscript.operand), print(*subscript.index));
  }

  std::string operator()(const ast::Field& field) const {
    return fmt::format("({}).{}", print(*field.operand), name_text(field.name.text));
  }

  std::string operator()(const ast::Lambda& lambda) const {
    if (lambda.arrow != nullptr) return print(*lambda.arrow);
    std::vector<std::string> names;
    for (const ast::Name& name : lambda.parameters) names.push_back(name_text(name.text));
    return fmt::format("(lambda {}: {})", fmt::join(names, ", "), print(*lambda.body));
  }

 private:
  static std::string dotted(ast::QualifiedName name) {
    std::string text;
    for (const ast::Name& part : name) text += (text.empty() ? "" : ".") + name_text(part.text);
    return text;
  }

  std::string list(ast::Exprs exprs, std::string_view separator = ", ") const {
    std::string text;
    for (const ast::Expr* expr : exprs)
      text.append(text.empty() ? "" : separator).append(print(*expr));
    return text;
  }

  std::string ordering(ast::List<ast::OrderItem> items) const {
    std::string text;
    for (const ast::OrderItem& item : items) {
      using enum ast::OrderItem::Nulls;
      text += (text.empty() ? "ORDER BY " : ", ") + print(*item.value) +
              (item.descending ? " DESC" : "");
      if (item.nulls != unspecified) text += item.nulls == first ? " NULLS FIRST" : " NULLS LAST";
    }
    return text;
  }

  std::string window(const ast::Window& over) const {
    std::vector<std::string> parts;
    if (!over.partition_by.empty()) parts.push_back("PARTITION BY " + list(over.partition_by));
    if (!over.order_by.empty()) parts.push_back(ordering(over.order_by));
    if (!over.frame.empty()) parts.push_back(upper(source_.text(over.frame)));
    return fmt::format("{}", fmt::join(parts, " "));
  }

  std::string application(const ast::Call& call) const {
    std::string name = lower(call.name.back().text);
    const ast::Exprs arguments = call.arguments;
    const bool star = arguments.size() == 1 && arguments[0]->as<ast::Star>() != nullptr;
    if (name == "count" && (star || arguments.empty()))
      return call.over != nullptr ? "count()" : "count_star()";
    if (name == "coalesce" || name == "ifnull") return fmt::format("COALESCE({})", list(arguments));
    if (name == "grouping" || name == "grouping_id")
      return fmt::format("GROUPING({})", list(arguments));
    if (name == "if" && arguments.size() == 3) {
      const ast::When when{arguments[0], arguments[1]};
      return (*this)(ast::Case{.whens = {&when, 1}, .otherwise = arguments[2]});
    }
    const bool keywords = call.syntax == ast::Call::Syntax::keywords;
    if (keywords && name == "position" && arguments.size() == 2) {
      return fmt::format("main.\"position\"({}, {})", print(*arguments[1]), print(*arguments[0]));
    }
    if (name == "extract") name = "date_part";
    std::string prefix = dotted({call.name.begin(), call.name.size() - 1});
    if (keywords || name == "substring" || name == "trim" || name == "row") prefix = "main";
    return fmt::format("{}{}{}({}{}{}{})", prefix, prefix.empty() ? "" : ".", name_text(name),
                       call.distinct ? "DISTINCT " : "", list(arguments),
                       call.order_by.empty() ? "" : " ", ordering(call.order_by));
  }

  const Source& source_;
  Span span_;
};

}  // namespace

std::string duckdb_name(const ast::Expr& expr, const Source& source) {
  return DuckDbPrinter(source, expr.span).print(expr);
}

}  // namespace drumlin::sql::bind
