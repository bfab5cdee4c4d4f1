#include "feed/drift/likeness.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

#include "base/text.h"
#include "batch/number.h"

namespace drumlin::feed {
namespace {

constexpr size_t compared_bytes = 200;

bool is_wordy(char c) { return is_letter(c) || static_cast<unsigned char>(c) >= 0x80; }

// "leadID_2" as lead, id. Salesforce ends every custom field with __c.
std::vector<std::string> words_of(std::string_view name) {
  if (name.ends_with("__c")) name.remove_suffix(3);
  std::vector<std::string> words(1);
  char last = ' ';
  for (const char c : name.substr(0, compared_bytes)) {
    if (!is_wordy(c) || (lower(c) != c && lower(last) == last)) words.emplace_back();
    if (is_wordy(c)) words.back() += lower(c);
    last = c;
  }
  std::erase(words, "");
  return words;
}

std::string kept_of(std::string_view text, bool (*keeps)(char)) {
  return text | std::views::filter(keeps) | std::ranges::to<std::string>();
}

// Whether `brief` is `full` with letters left out, but not its first: amt, qty, tel, dob.
bool abbreviates(std::string_view brief, std::string_view full) {
  if (brief.size() < 3 || brief.front() != full.front()) return false;
  size_t at = 0;
  return std::ranges::all_of(brief, [&](char c) {
    at = full.find(c, at);
    return at++ != std::string_view::npos;
  });
}

// Each run of letters or of digits as one sign: "a9@a.a".
std::string form_of(std::string_view text) {
  std::string form;
  for (const char c : text) {
    const char sign = is_wordy(c) ? 'a' : (is_digit(c) ? '9' : c);
    if (!form.ends_with(sign)) form += sign;
  }
  return form;
}

size_t count_shared(const std::set<std::string>& some, const std::set<std::string>& others) {
  return std::ranges::count_if(some, [&](const std::string& it) { return others.contains(it); });
}

}  // namespace

Likeness of_names(std::string_view a, std::string_view b) {
  const std::vector<std::string> ours = words_of(a);
  const std::vector<std::string> theirs = words_of(b);
  std::string brief = std::views::join(ours) | std::ranges::to<std::string>();
  std::string full = std::views::join(theirs) | std::ranges::to<std::string>();
  if (brief.size() > full.size()) std::swap(brief, full);
  if (brief.empty()) return {};
  if (brief == full) {
    // Fields that are numbered, as custom_1 and custom_2 are, are different fields.
    const std::string one = kept_of(a, is_digit);
    const std::string other = kept_of(b, is_digit);
    if (one != other && !one.empty() && !other.empty()) return {};
    return {2, "the names have the same letters"};
  }
  if (brief.size() >= 3 && full.contains(brief)) return {2, "one name contains the other"};
  if (abbreviates(brief, full) || (brief.size() > 4 && nearest(brief, std::span(&full, 1)))) {
    return {2, "the names are alike"};
  }
  const bool share = std::ranges::any_of(ours, [&](const std::string& word) {
    return word.size() > 2 && std::ranges::contains(theirs, word);
  });
  return share ? Likeness{1, "the names share a word"} : Likeness{};
}

void ValueSample::add(std::string_view text, const Type& type) {
  boolean_ = type.kind == TypeKind::boolean;
  numeric_ = type.is_number();
  std::string value(text.substr(0, compared_bytes));
  std::string form = form_of(value);
  if (numeric_ && is_number(text)) {
    const Number number(text);
    if (number.whole_digits() + number.scale() > 80) return;
    value = number.plain();
    form = std::to_string(number.whole_digits());
  } else if (type.kind == TypeKind::timestamp || type.kind == TypeKind::date) {
    value = kept_of(value, is_digit).substr(0, sizeof "YYYYMMDDhhmmss" - 1);
    form = "9";
  } else if (boolean_) {
    form = "a";
  }
  constexpr size_t most_values = 20'000;
  if (value.empty() || values_.size() == most_values) return;
  values_.insert(std::move(value));
  forms_.insert(std::move(form));
}

bool ValueSample::shares_forms_with(const ValueSample& later) const {
  return !later.empty() && 2 * count_shared(later.forms_, forms_) >= later.forms_.size();
}

Likeness ValueSample::likeness_of(const ValueSample& later) const {
  if (boolean_ || later.empty()) return {};
  const size_t shared = count_shared(later.values_, values_);
  // Small numbers meet by chance.
  const bool telling = !numeric_ || std::ranges::any_of(later.values_, [&](const std::string& it) {
    return it.size() > 3 && values_.contains(it);
  });
  if (telling && 2 * shared >= later.values_.size()) {
    return {shared > 1 ? 2 : 1, fmt::format("{} of {} sampled occur under the old name", shared,
                                            counted(std::ssize(later.values_), "new value"))};
  }
  const bool patterned = std::ranges::all_of(later.forms_, [](const std::string& form) {
    return form.find_first_not_of("a9 ") != std::string::npos;
  });
  if (patterned && shares_forms_with(later)) return {1, "the values follow the same pattern"};
  return {};
}

}  // namespace drumlin::feed
