#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <ranges>

#include "base/text.h"
#include "sql/bind/output_name.h"

namespace drumlin::sql::bind {
namespace {

using Spelt = std::pair<std::string_view, std::string_view>;

std::string string_literal(std::string_view text) {
  std::string escaped(text);
  for (const auto& [from, to] : {Spelt{"\\", "\\\\"}, {"'", "\\'"}, {"\n", "\\n"}, {"\t", "\\t"}}) {
    escaped = replace_all(escaped, from, to);
  }
  return "'" + escaped + "'";
}

// "DAYS" as "Day".
std::string unit_word(std::string_view unit) {
  std::string word = lower(unit);
  if (word.ends_with('s')) word.pop_back();
  if (!word.empty()) word[0] = upper(word[0]);
  return word;
}

std::string_view function_of(const ast::Binary& binary) {
  using enum ast::BinaryOp;
  switch (binary.op) {
    case add: return "plus";
    case subtract: return "minus";
    case multiply: return "multiply";
    case divide: return "divide";
    case integer_divide: return "intDiv";
    case modulo: return "modulo";
    case concat: return "concat";
    case equal: return "equals";
    case not_equal: return "notEquals";
    case less: return "less";
    case less_equal: return "lessOrEquals";
    case greater: return "greater";
    case greater_equal: return "greaterOrEquals";
    case distinct: return "isDistinctFrom";
    case not_distinct: return "isNotDistinctFrom";
    case at_time_zone: return "toTimeZone";
    case power:
    case overlaps:
    case other: break;
  }
  return binary.spelling;
}

class ClickHousePrinter {
 public:
  ClickHousePrinter(const Source& source, const ColumnNamer& column, Span span)
      : source_(source), column_(column), span_(span) {}

  std::string print(const ast::Expr& expr) const {
    return std::visit(ClickHousePrinter(source_, column_, expr.span), expr.node);
  }

  template <class Other>
  std::string operator()(const Other&) const {
    return std::string(source_.text(span_));
  }

  std::string operator()(const ast::Literal& literal) const {
    using enum ast::Literal::Kind;
    if (literal.kind == null) return "NULL";
    if (literal.kind == string) return string_literal(literal.text);
    std::string text = replace_all(lower(literal.text), "_", "");
    if (literal.kind != number || text.contains('x') ||
        text.find_first_of(".e") == std::string::npos) {
      return text;
    }
    double value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value);
    const std::string shortest = fmt::format("{}", value);
    return shortest.find_first_of(".e") == std::string::npos ? shortest + "." : shortest;
  }

  std::string operator()(const ast::Interval& interval) const {
    const auto* literal = interval.value->as<ast::Literal>();
    if (!interval.unit.empty() || literal == nullptr) {
      return call("toInterval" + unit_word(interval.unit), {interval.value});
    }
    const size_t space = literal->text.find(' ');
    return fmt::format("toInterval{}({})", unit_word(literal->text.substr(space + 1)),
                       literal->text.substr(0, space));
  }

  std::string operator()(const ast::ColumnRef& column) const { return column_(column.parts); }
  std::string operator()(const ast::Parenthesized& inner) const { return print(*inner.inner); }
  std::string operator()(const ast::Aliased& aliased) const {
    return std::string(aliased.alias.text);
  }
  std::string operator()(const ast::Subquery&) const { return "_subquery_1"; }

  std::string operator()(const ast::Unary& unary) const {
    if (unary.op == ast::Unary::Op::logical_not) return call("not", {unary.operand});
    if (unary.op != ast::Unary::Op::negate) return print(*unary.operand);
    const auto* literal = unary.operand->as<ast::Literal>();
    return literal != nullptr && literal->kind == ast::Literal::Kind::number
               ? "-" + print(*unary.operand)
               : call("negate", {unary.operand});
  }

  std::string operator()(const ast::Binary& binary) const {
    std::string left = print(*binary.left);
    // A chain of || is one call.
    const auto* before = binary.left->as<ast::Binary>();
    if (binary.op == ast::BinaryOp::concat && before != nullptr && before->op == binary.op) {
      left.pop_back();
      return fmt::format("{}, {})", left, print(*binary.right));
    }
    return fmt::format("{}({}, {})", function_of(binary), left, print(*binary.right));
  }

  std::string operator()(const ast::Logical& logical) const {
    return fmt::format("{}({})", logical.op == ast::Logical::Op::conjunction ? "and" : "or",
                       list(logical.operands));
  }

  std::string operator()(const ast::Is& is) const {
    using enum ast::Is::Test;
    if (is.test != true_value && is.test != false_value) {
      return call(is.negated ? "isNotNull" : "isNull", {is.operand});
    }
    return fmt::format("is{}DistinctFrom({}, {})", is.negated ? "" : "Not", print(*is.operand),
                       is.test == true_value);
  }

  std::string operator()(const ast::Between& between) const {
    // The operand is printed twice, so only a short one is written out.
    const std::string operand = print(*between.operand);
    if (operand.size() > 1000) return std::string(source_.text(span_));
    if (between.negated) {
      return fmt::format("or(less({0}, {1}), greater({0}, {2}))", operand, print(*between.low),
                         print(*between.high));
    }
    return fmt::format("and(greaterOrEquals({0}, {1}), lessOrEquals({0}, {2}))", operand,
                       print(*between.low), print(*between.high));
  }

  std::string operator()(const ast::In& in) const {
    const std::string values = list(in.values);
    const std::string_view name =
        in.global ? (in.negated ? "globalNotIn" : "globalIn") : (in.negated ? "notIn" : "in");
    return fmt::format("{}({}, {})", name, print(*in.operand),
                       in.values.size() == 1 ? values : "(" + values + ")");
  }

  std::string operator()(const ast::Like& like) const {
    const bool any_case = like.kind == ast::Like::Kind::ilike;
    const std::string_view name = like.kind == ast::Like::Kind::regexp ? "match"
                                  : like.negated ? (any_case ? "notILike" : "notLike")
                                                 : (any_case ? "ilike" : "like");
    return call(name, {like.operand, like.pattern});
  }

  std::string operator()(const ast::Case& choice) const {
    std::vector<std::string> parts;
    if (choice.operand != nullptr) parts.push_back(print(*choice.operand));
    for (const ast::When& when : choice.whens) {
      parts.push_back(print(*when.condition));
      parts.push_back(print(*when.result));
    }
    parts.push_back(choice.otherwise != nullptr ? print(*choice.otherwise) : "NULL");
    const char* name = choice.ternary              ? "if"
                       : choice.operand != nullptr ? "caseWithExpression"
                                                   : "multiIf";
    return fmt::format("{}({})", name, fmt::join(parts, ", "));
  }

  std::string operator()(const ast::Cast& cast) const {
    if (cast.syntax == ast::Cast::Syntax::prefix) {
      return call(equal_ignoring_case(cast.type.text, "date") ? "toDate" : "toDateTime",
                  {cast.operand});
    }
    // 1::Int8 reads the number from its text.
    const auto* literal = cast.operand->as<ast::Literal>();
    const bool as_text = cast.syntax == ast::Cast::Syntax::colons && literal != nullptr &&
                         literal->kind == ast::Literal::Kind::number;
    const std::string type = replace_all(replace_all(cast.type.text, ", ", ","), ",", ", ");
    return fmt::format("CAST({}, {})",
                       as_text ? string_literal(literal->text) : print(*cast.operand),
                       string_literal(type));
  }

  std::string operator()(const ast::Call& applied) const {
    if (applied.syntax == ast::Call::Syntax::bare) return std::string(applied.name.back().text);
    std::string text = application(applied);
    if (applied.over == nullptr) return text;
    if (!applied.over->base.empty())
      return fmt::format("{} OVER {}", text, applied.over->base.text);
    return fmt::format("{} OVER ({})", text, window(*applied.over));
  }

  std::string operator()(const ast::Array& array) const { return "[" + list(array.elements) + "]"; }
  std::string operator()(const ast::Row& row) const { return "(" + list(row.elements) + ")"; }

  std::string operator()(const ast::Subscript& subscript) const {
    return call("arrayElement", {subscript.operand, subscript.index});
  }

  std::string operator()(const ast::Field& field) const {
    const std::string_view name = field.name.text;
    return fmt::format(
        "tupleElement({}, {})", print(*field.operand),
        std::ranges::all_of(name, is_digit) ? std::string(name) : string_literal(name));
  }

  std::string operator()(const ast::Lambda& lambda) const {
    return fmt::format("lambda(tuple({}), {})",
                       fmt::join(lambda.parameters | std::views::transform(&ast::Name::text), ", "),
                       print(*lambda.body));
  }

 private:
  std::string list(std::span<const ast::Expr* const> exprs) const {
    std::string text;
    for (const ast::Expr* expr : exprs) text.append(text.empty() ? "" : ", ").append(print(*expr));
    return text;
  }

  std::string call(std::string_view name, std::initializer_list<const ast::Expr*> arguments) const {
    return fmt::format("{}({})", name, list(arguments));
  }

  std::string window(const ast::Window& over) const {
    std::vector<std::string> parts;
    if (!over.partition_by.empty()) parts.push_back("PARTITION BY " + list(over.partition_by));
    std::string order;
    for (const ast::OrderItem& item : over.order_by) {
      order += (order.empty() ? "ORDER BY " : ", ") + print(*item.value) +
               (item.descending ? " DESC" : " ASC");
    }
    if (!order.empty()) parts.push_back(order);
    if (!over.frame.empty()) parts.push_back(upper(source_.text(over.frame)));
    return fmt::format("{}", fmt::join(parts, " "));
  }

  std::string application(const ast::Call& applied) const {
    std::string name(applied.name.back().text);
    const std::string word = lower(name);
    const ast::Exprs arguments = applied.arguments;
    const bool keywords = applied.syntax == ast::Call::Syntax::keywords && arguments.size() == 2;
    if (keywords && word == "position") return call("position", {arguments[1], arguments[0]});
    if (keywords && word == "extract" && arguments[0]->as<ast::Literal>() != nullptr) {
      const std::string unit = unit_word(arguments[0]->as<ast::Literal>()->text);
      return call(unit == "Day" ? "toDayOfMonth" : "to" + unit, {arguments[1]});
    }
    constexpr auto renamed = std::to_array<Spelt>({{"trim", "trimBoth"},
                                                   {"ltrim", "trimLeft"},
                                                   {"rtrim", "trimRight"},
                                                   {"substring", "substring"},
                                                   {"datediff", "dateDiff"},
                                                   {"date_diff", "dateDiff"}});
    if (const auto* found = std::ranges::find(renamed, word, &Spelt::first);
        found != renamed.end()) {
      name = found->second;
    }
    const bool star = arguments.size() == 1 && arguments[0]->as<ast::Star>() != nullptr;
    std::string text = star && word == "count" ? "" : list(arguments);
    if (star && word == "count" && !applied.distinct) name = "count";
    if (name == "dateDiff" && !arguments.empty() && arguments[0]->as<ast::ColumnRef>() != nullptr) {
      text = fmt::format("{}, {}", string_literal(lower(print(*arguments[0]))),
                         list(std::span(arguments).subspan(1)));
    }
    if (applied.distinct) name += "Distinct";
    if (applied.filter != nullptr) {
      name += "If";
      text += (text.empty() ? "" : ", ") + print(*applied.filter);
    }
    if (!applied.parameters.empty()) name += "(" + list(applied.parameters) + ")";
    return fmt::format("{}({})", name, text);
  }

  const Source& source_;
  const ColumnNamer& column_;
  Span span_;
};

}  // namespace

std::string clickhouse_name(const ast::Expr& expr, const Source& source,
                            const ColumnNamer& column) {
  return ClickHousePrinter(source, column, expr.span).print(expr);
}

}  // namespace drumlin::sql::bind
