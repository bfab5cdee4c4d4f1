#include "feed/drift/suspects.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>
#include <utility>

#include "base/text.h"

namespace drumlin::feed {
namespace {

constexpr int enough_points = 3;
constexpr int certain_points = 100;
/// A field is regular if it is in this share of the records.
constexpr double regular_share = 0.9;
/// The fewest records in which a field is present, and then absent, before it counts as removed.
constexpr int64_t least_run = 10;
/// How long a field counts as new, in records.
constexpr int64_t youth = 1000;
constexpr size_t most_compared = 200;

using Named = std::pair<const std::string, Habit>;

double share(int64_t part, int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

// The chance that `count` records, placed at random, all lie among the first `before`.
double chance(int64_t count, int64_t before, int64_t after) {
  const auto log_arrangements = [](int64_t places, int64_t taken) {
    int sign = 0;
    return lgamma_r(static_cast<double>(places + 1), &sign) -
           lgamma_r(static_cast<double>(places - taken + 1), &sign);
  };
  return std::exp(log_arrangements(before, count) - log_arrangements(before + after, count));
}

class Inquiry {
 public:
  Inquiry(Habits& habits, const Scene& scene) : habits_(habits), scene_(scene) {}

  Suspects run() && {
    for (Named& named : habits_.fields) sort_in(named);
    match();
    // Records that lack most fields are of another kind, or are updates of a few.
    const bool few_left =
        2 * std::ranges::count_if(
                missing_,
                [&](const Named* it) { return it->second.asked.empty() && is_gone(it->second); }) <=
        regulars_;
    for (Named* old : missing_) {
      if (!few_left || !old->second.asked.empty() || !is_gone(old->second)) continue;
      old->second.asked = "removal";
      found_.raised.push_back({old->first, "", absence(old->second)});
    }
    return std::move(found_);
  }

 private:
  struct Pairing {
    Named* old;
    Named* fresh;
    int points;
    std::vector<std::string> evidence;
  };

  const Type& type_of(const Named& named) const {
    return scene_.target.destinations[scene_.target.by_field.at(named.first)].column.type;
  }
  int64_t absent(const Habit& habit) const { return habits_.records - habit.sent.last; }

  // A short run in the middle of a feed is a burst, such as one import's, and no habit.
  static bool was_regular(const Habit& habit) {
    const Presence& sent = habit.sent;
    return sent.count > 0 && share(sent.count, sent.span()) >= regular_share &&
           (sent.span() >= youth / 10 || share(sent.count, sent.last) >= regular_share / 2);
  }

  bool is_gone(const Habit& habit) const {
    return habit.left != 0 ||
           (was_regular(habit) && habit.sent.count >= least_run && absent(habit) >= least_run &&
            chance(habit.sent.count, habit.sent.span(), absent(habit)) < 1e-4);
  }

  void sort_in(Named& named) {
    auto& [field, habit] = named;
    if (!scene_.target.by_field.contains(field)) return;
    const bool declared = scene_.declared.contains(field);
    const bool sent_now = habit.sent.last > scene_.counted_before;
    if (!habit.asked.empty() && habit.left == 0 && (sent_now || declared)) {
      habit.successor.clear();
      habit.asked.clear();
      found_.returned.push_back(field);
    }
    if (std::ranges::contains(scene_.target.key, field)) return;
    const bool long_gone = !habit.asked.empty() && absent(habit) > youth && habit.left == 0;
    if (habit.asked == "rename" || habit.asked == "declared" || long_gone) return;
    if (habit.asked.empty() && (habit.came != 0 || was_regular(habit))) ++regulars_;
    const bool missing =
        habit.left != 0 || (!declared && habit.sent.count > 0 && absent(habit) > 0);
    if (missing && (habit.asked.empty() || habit.left == 0 || habit.left == habits_.schema_count)) {
      missing_.push_back(&named);
    }
    if (habit.left == 0 && habit.asked.empty()) present_.push_back(&named);
  }

  std::string absence(const Habit& habit) const {
    if (habit.left != 0) return "the source's schema no longer declares it";
    return fmt::format("it was in {} of {}, and is in none of the {} since", habit.sent.count,
                       counted(habit.sent.span(), "record"), absent(habit));
  }

  Likeness timing(const Habit& old, const Habit& fresh) const {
    if (old.left != 0) {
      if (fresh.came != old.left) return {};
      return {2, "one change of the source's schema dropped the one and added the other"};
    }
    const int64_t before = fresh.sent.first - old.sent.first;
    const int64_t after = habits_.records - fresh.sent.first + 1;
    if (fresh.sent.count == 0 || before <= 0) return {};
    const double old_rate = share(old.sent.count, before);
    const double new_rate = share(fresh.sent.count, after);
    if (old.sent.last >= fresh.sent.first) {
      const bool took_over = old.asked.empty() && is_gone(old) && new_rate >= regular_share;
      return took_over ? Likeness{1, "both were sent for a while, and then only the new one"}
                       : Likeness{};
    }
    if (after > youth && fresh.sent.first <= scene_.counted_before && !old.asked.empty()) return {};
    const double luck = chance(old.sent.count, before, after);
    Likeness found{
        .words = fmt::format("the old name was in {} of {}, and then the new one in {} of {}",
                             old.sent.count, counted(before, "record"), fresh.sent.count, after)};
    if (was_regular(old) && old_rate >= regular_share && new_rate >= regular_share) {
      found.points = luck <= 0.1 && after > 1 ? 2 : 1;
    } else if (luck < 1e-6 && fresh.sent.count >= least_run && new_rate < 2 * old_rate &&
               old_rate < 2 * new_rate && old.sent.span() >= youth / 10) {
      found.points = 1;
    }
    return found;
  }

  std::optional<Pairing> weigh(Named& old, Named& fresh) const {
    Pairing pairing{&old, &fresh, 0, {}};
    const auto add = [&](Likeness likeness) {
      pairing.points += likeness.points;
      if (likeness.points > 0) pairing.evidence.push_back(std::move(likeness.words));
      return likeness.points > 0;
    };
    if (old.second.left != 0 && old.second.successor == fresh.first) {
      add({certain_points, old.second.succession});
      return pairing;
    }
    const Type& was = type_of(old);
    const Type& is = type_of(fresh);
    // Protobuf's numbers say that these are two fields.
    const bool numbered = old.second.number != 0 && fresh.second.number != 0;
    if (numbered || (was.kind != is.kind && !(was.is_number() && is.is_number())) ||
        !add(timing(old.second, fresh.second))) {
      return std::nullopt;
    }
    pairing.evidence.emplace_back("both have the same kind of value");
    add(of_names(old.first, fresh.first));
    const ValueSample& earlier = scene_.values(old.first);
    const ValueSample& later = scene_.values(fresh.first);
    const bool alike = add(earlier.likeness_of(later));
    if (old.second.left != 0) {
      if (old.second.slot == fresh.second.slot && was == is)
        add({1, "they have the same type and place in the schema"});
    } else if (!alike && old.second.last_place == fresh.second.first_place &&
               earlier.shares_forms_with(later) && fresh.second.sent.count > 2) {
      add({1, "they have the same place in the record, and values of the same form"});
    }
    return pairing.points >= enough_points ? std::optional(std::move(pairing)) : std::nullopt;
  }

  // The best pairs first. Where two are as good and share a field, neither is proposed.
  void match() {
    std::vector<Pairing> pairings;
    std::ranges::stable_sort(missing_, std::greater(), [](const Named* it) {
      return std::pair(it->second.left, it->second.sent.count);
    });
    std::ranges::stable_sort(present_, std::greater(), [](const Named* it) {
      return std::pair(it->second.came, it->second.sent.first);
    });
    for (Named* old : missing_ | std::views::take(most_compared)) {
      for (Named* fresh : present_ | std::views::take(most_compared)) {
        if (auto pairing = old == fresh ? std::nullopt : weigh(*old, *fresh))
          pairings.push_back(std::move(*pairing));
      }
    }
    std::ranges::stable_sort(pairings, std::greater(), &Pairing::points);
    std::set<const Named*> olds;
    std::set<std::string> successors;
    for (const auto& [field, habit] : habits_.fields) {
      if (habit.asked == "rename") successors.insert(habit.successor);
    }
    const auto is_open = [&](const Pairing& it) {
      return !olds.contains(it.old) && !successors.contains(it.fresh->first);
    };
    for (const Pairing& pairing : pairings) {
      const auto rivals = [&](const Pairing& other) {
        return &other != &pairing && other.points >= pairing.points && is_open(other) &&
               (other.old == pairing.old || other.fresh == pairing.fresh);
      };
      if (!is_open(pairing) || std::ranges::any_of(pairings, rivals)) continue;
      olds.insert(pairing.old);
      successors.insert(pairing.fresh->first);
      pairing.old->second.asked = "rename";
      pairing.old->second.successor = pairing.fresh->first;
      found_.raised.push_back({pairing.old->first, pairing.fresh->first,
                               fmt::format("{}", fmt::join(pairing.evidence, "; "))});
    }
  }

  Habits& habits_;
  const Scene& scene_;
  /// The fields that the latest record lacks, and those that may have taken their place.
  std::vector<Named*> missing_;
  std::vector<Named*> present_;
  int64_t regulars_ = 0;
  Suspects found_;
};

}  // namespace

Suspects find_suspects(Habits& habits, const Scene& scene) { return Inquiry(habits, scene).run(); }

}  // namespace drumlin::feed
