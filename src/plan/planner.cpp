#include "plan/planner.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <set>

#include "base/digest.h"
#include "dialect/views.h"
#include "plan/diff.h"

namespace drumlin::plan {
namespace {

constexpr size_t id_digits = 12;
constexpr size_t tag_digits = 4;

struct Judged {
  Gap gap;
  std::vector<Change> changes;
  Verdict verdict;
};

// Each part goes in with its length, so that no two lists give the same text.
void put(std::string& text, std::string_view part) {
  text += fmt::format("{}:{}", part.size(), part);
}

bool same_change(const Change& a, const Change& b) {
  return a.kind == b.kind && a.column == b.column && a.from == b.from && a.to == b.to;
}

bool touches(const Plan& plan, const Change& change) {
  return std::ranges::any_of(plan.changes, [&](const Change& other) {
    return other.kind == change.kind && other.column == change.column;
  });
}

void tighten(Verdict& verdict, const Verdict& other) {
  if (verdict.rule.empty() || other.decision > verdict.decision) verdict = other;
}

class Planner {
 public:
  Planner(const Request& request, const Situation& situation, const Policy& policy,
          const Dialect& dialect)
      : request_(request),
        situation_(situation),
        policy_(policy),
        dialect_(dialect),
        site_{dialect, request.need, situation.live,
              [this](const std::string& column) { return attachments(column); }} {
    site_.back_up = !repeats_itself() && !replaces_its_own() && !drops_its_own();
    for (const Plan& plan : ended(Ending::applied)) site_.kept.append_range(plan.kept);
  }

  Plans run() {
    Diff diff = find_gaps(request_, situation_.live, dialect_);
    std::map<std::string, std::vector<Judged>> by_subject;
    if (!from_feed()) by_subject[subject_of_model()];
    for (Gap& gap : diff.gaps) {
      Judged judged = judge(or_obstacle(std::move(gap), site_));
      const std::string subject = from_feed() ? subject_of_feed(judged) : subject_of_model();
      by_subject[subject].push_back(std::move(judged));
    }
    Plans result{.planned = situation_.live};
    for (const auto& [subject, group] : by_subject) {
      result.plans.push_back(assemble(subject, group, diff.notes));
      if (result.plans.back().verdict.decision == Decision::refuse) continue;
      for (const Judged& each : group) {
        result.planned =
            table_after(std::move(result.planned), request_.need.table, each.gap.edit, dialect_);
      }
    }
    return result;
  }

  Plan again(const Plan& plan) {
    Diff diff = find_gaps(request_, situation_.live, dialect_);
    if (from_feed()) diff.gaps = gaps_left(plan, situation_.live, dialect_);
    std::vector<Judged> group;
    group.reserve(diff.gaps.size());
    for (Gap& gap : diff.gaps) group.push_back(judge(or_obstacle(std::move(gap), site_)));
    return assemble(plan.subject, group, diff.notes);
  }

 private:
  bool from_feed() const { return request_.need.origin.kind == Origin::Kind::feed; }

  std::vector<Attachment> attachments(const std::string& column) {
    if (!situation_.attachments) return {};
    if (!attachments_.contains(column)) attachments_[column] = situation_.attachments(column);
    return attachments_[column];
  }

  std::vector<std::reference_wrapper<const Plan>> ended(Ending end) const {
    std::vector<std::reference_wrapper<const Plan>> plans;
    for (const Precedent& precedent : situation_.precedents) {
      if (precedent.end == end) plans.emplace_back(*precedent.plan);
    }
    return plans;
  }

  // A statement that a model runs every time, and that has been allowed before.
  bool repeats_itself() const {
    if (!request_.statement) return false;
    using enum Effect::Kind;
    const bool recurs = std::ranges::all_of(request_.statement->effects, [](const Effect& it) {
      return it.kind <= replace_view || it.kind >= rename_table;
    });
    return recurs && std::ranges::any_of(ended(Ending::applied), [&](const Plan& plan) {
             return plan.origin == request_.need.origin && plan.request.statement &&
                    plan.request.statement->text == request_.statement->text;
           });
  }

  // A statement that replaces a table or a view that the same model made.
  bool replaces_its_own() const {
    using enum Effect::Kind;
    if (!request_.statement || request_.statement->effects.size() != 1) return false;
    const Effect::Kind kind = request_.statement->effects.front().kind;
    return (kind == replace_table || kind == replace_view) &&
           std::ranges::any_of(ended(Ending::applied), [&](const Plan& plan) {
             const auto& made = plan.request.statement;
             return plan.origin == request_.need.origin && made && !made->effects.empty() &&
                    made->effects.front().kind <= replace_view;
           });
  }

  // The DROP of a script that then makes the table again, and that made it the last time. When the
  // script was first allowed, there was nothing to drop.
  bool drops_its_own() const {
    const auto& statement = request_.statement;
    if (!statement || !statement->remakes ||
        statement->effects.front().kind != Effect::Kind::drop_table) {
      return false;
    }
    const auto model = [](const Origin& origin) {
      return origin.name.substr(0, origin.name.rfind(" #"));
    };
    for (const Plan& plan : ended(Ending::applied) | std::views::reverse) {
      const auto& made = plan.request.statement;
      if (made && !made->effects.empty() &&
          made->effects.front().kind <= Effect::Kind::replace_view) {
        return made->remakes && model(plan.origin) == model(request_.need.origin);
      }
      if (std::ranges::contains(plan.changes, "create_table", &Change::kind)) break;
    }
    return false;
  }

  Judged judge(Gap gap) {
    const std::optional<Table>& live = situation_.live;
    const Route route = route_of(gap.edit, site_);
    const Circumstances circumstances{
        .table = request_.need.table,
        .origin = request_.need.origin.kind,
        .foreign = live && ended(Ending::applied).empty(),
        .in_place = route <= Route::rewrite,
        .rewritten_bytes = route == Route::metadata ? 0 : live->bytes.value_or(0)};
    Judged judged{.changes = describe(gap, live, dialect_)};
    judged.gap = std::move(gap);
    for (Change& change : judged.changes) {
      if (route == Route::rebuild) {
        change.change_class = std::max(change.change_class, ChangeClass::breaking);
        change.reason += "; it is in a key, so the table is rebuilt";
      }
      if (replaces_its_own()) change.change_class = ChangeClass::additive;
      Verdict verdict = decide(policy_, change, circumstances);
      if (verdict.decision == Decision::review && repeats_itself()) {
        verdict = {Decision::automatic, "the same statement was allowed before"};
      } else if (verdict.decision == Decision::review && drops_its_own()) {
        verdict = {Decision::automatic, "the same script made the table, and makes it again"};
      }
      tighten(judged.verdict, verdict);
      tighten(judged.verdict, held(change));
      if (request_.suspicion && !request_.suspicion->declared &&
          change.change_class == ChangeClass::breaking) {
        tighten(judged.verdict, {Decision::review, "a suspicion needs a person to confirm it"});
      }
    }
    if (from_feed()) tighten(judged.verdict, rejected(judged.changes));
    return judged;
  }

  Verdict held(const Change& change) const {
    for (const Precedent& precedent : std::views::reverse(situation_.precedents)) {
      if (!touches(*precedent.plan, change)) continue;
      const auto hold = [&](std::string_view why) {
        return Verdict{Decision::review, fmt::format("held: plan {} {}", precedent.plan->id, why)};
      };
      if (precedent.end == Ending::rolled_back) return hold("was rolled back");
      // A model's next run tries again. A feed would do so with every batch, so it waits, but not
      // with a new column that was only in the same plan as something riskier.
      const auto& together = precedent.plan->changes;
      const bool riskiest =
          change.change_class == std::ranges::max(together, {}, &Change::change_class).change_class;
      if (precedent.end == Ending::failed && from_feed() && riskiest) return hold("failed");
      break;
    }
    return {};
  }

  Verdict rejected(std::span<const Change> changes) const {
    for (const Plan& plan : ended(Ending::rejected)) {
      const auto is_asked_for = [&](const Change& change) {
        return std::ranges::any_of(changes,
                                   [&](const Change& it) { return same_change(it, change); });
      };
      // A model that asks for only a part of what was rejected may have dropped the reason.
      const bool again = from_feed() ? std::ranges::any_of(plan.changes, is_asked_for)
                                     : std::ranges::all_of(plan.changes, is_asked_for);
      if (again && plan.request.statement == request_.statement) {
        return {Decision::refuse, fmt::format("{}{}", rejected_rule, plan.id)};
      }
    }
    return {};
  }

  std::string subject_of_model() const {
    if (request_.close_keys) return "closing keys";
    return request_.retire.empty() ? "" : "dropping " + request_.retire.front().name;
  }

  // New columns that wait for the same reason wait together. Other changes wait one by one.
  static std::string subject_of_feed(const Judged& judged) {
    if (judged.verdict.decision == Decision::automatic) return "";
    const Change& change = judged.changes.front();
    if (change.change_class == ChangeClass::additive &&
        judged.verdict.rule.starts_with("default")) {
      return "new columns";
    }
    const bool converts = std::holds_alternative<ConvertColumn>(judged.gap.edit);
    return fmt::format("{} {} {}", change.kind, change.column, converts ? change.to : "");
  }

  // A feed's plan keeps only its own columns, so that planning it again gives the same plan.
  Request request_for(const std::vector<Change>& changes) const {
    Request request = request_;
    if (!from_feed() || !situation_.live) return request;
    if (request.suspicion) request.need.columns.clear();
    std::set<std::string> keys;
    for (const Change& change : changes) {
      keys.insert(dialect_.name_key(change.column));
    }
    for (const Rename& rename : request.need.renames) {
      if (keys.contains(dialect_.name_key(rename.from))) keys.insert(dialect_.name_key(rename.to));
    }
    const auto is_other = [&](const std::string& name) {
      return !keys.contains(dialect_.name_key(name));
    };
    std::erase_if(request.need.columns, [&](const NeededColumn& it) { return is_other(it.name); });
    std::erase_if(request.need.renames, [&](const Rename& it) { return is_other(it.from); });
    return request;
  }

  std::string fingerprint(const Plan& plan) const {
    std::string text;
    put(text, policy_.environment);
    put(text, dialect_.quote(plan.table));
    put(text, plan.origin.name);
    for (const Change& change : plan.changes) {
      for (const std::string& part : {change.kind, change.column, change.from, change.to}) {
        put(text, part);
      }
    }
    return digest(text);
  }

  std::string identify(const Plan& plan) const {
    std::string text = fingerprint(plan);
    // A feed's own view changes with its records, and that must not void an approval.
    const std::string own_view = unfolded_view(plan.table, dialect_).name;
    for (const Step& step : plan.steps) {
      std::vector<Action> actions = step.actions;
      std::erase_if(actions, [&](const Action& action) {
        return action.kind == Action::Kind::attached && action.sql.contains(own_view);
      });
      for (const std::string& sql : statements(actions)) put(text, sql);
    }
    for (const Change& change : plan.changes) {
      const Column* column =
          situation_.live ? dialect_.find_column(*situation_.live, change.column) : nullptr;
      if (!column) continue;
      put(text, fmt::format("{} {} {} {}", dialect_.ddl().type_of(*column), column->nullable,
                            static_cast<int>(column->generation), column->expression));
    }
    return digest(text).substr(0, id_digits);
  }

  void add_steps(Plan& plan, std::span<const Gap> gaps, int serial) {
    site_.tag = fingerprint(plan).substr(0, tag_digits);
    if (serial > 1) site_.tag += fmt::format("r{}", serial);
    Layout layout = lay_out(gaps, site_);
    plan.steps = std::move(layout.steps);
    plan.kept = std::move(layout.kept);
    plan.copies = std::move(layout.copies);
  }

  Plan assemble(const std::string& subject, std::span<const Judged> group,
                std::span<const std::string> notes) {
    Plan plan{.table = request_.need.table, .origin = request_.need.origin, .subject = subject};
    std::vector<Gap> gaps;
    for (const Judged& each : group) {
      gaps.push_back(each.gap);
      plan.changes.append_range(each.changes);
      tighten(plan.verdict, each.verdict);
    }
    if (gaps.empty()) plan.verdict.rule = "nothing to change";
    if (!from_feed() && !gaps.empty()) tighten(plan.verdict, rejected(plan.changes));
    plan.notes = request_.need.notes;
    plan.notes.append_range(notes);
    plan.request = request_for(plan.changes);
    if (!gaps.empty()) add_steps(plan, gaps, 1);
    plan.id = identify(plan);
    site_.set_aside = situation_.set_aside;
    if (!gaps.empty() && (situation_.serial > 1 || !situation_.set_aside.empty())) {
      add_steps(plan, gaps, situation_.serial);
    }
    site_.set_aside = {};
    if (plan.verdict.rule.ends_with("was rolled back") && !plan.steps.empty()) {
      plan.notes.emplace_back(
          "values that the rollback set aside go back to their rows, where those can still be "
          "told");
    }

    for (const Step& step : plan.steps) plan.bytes += step.bytes;
    plan.cost = static_cast<double>(plan.bytes) / 1e12 * policy_.price_per_terabyte;
    if (policy_.max_cost && plan.cost > *policy_.max_cost) {
      tighten(plan.verdict,
              {Decision::review, fmt::format("an estimated cost of {:.2g} is above {:g}", plan.cost,
                                             *policy_.max_cost)});
    }
    return plan;
  }

  const Request& request_;
  const Situation& situation_;
  const Policy& policy_;
  const Dialect& dialect_;
  Site site_;
  std::map<std::string, std::vector<Attachment>> attachments_;
};

}  // namespace

Plans make_plans(const Request& request, const Situation& situation, const Policy& policy,
                 const Dialect& dialect) {
  return Planner(request, situation, policy, dialect).run();
}

Plan plan_again(const Plan& plan, const Situation& situation, const Policy& policy,
                const Dialect& dialect) {
  return Planner(plan.request, situation, policy, dialect).again(plan);
}

}  // namespace drumlin::plan
