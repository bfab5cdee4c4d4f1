#include "feed/formats/salesforce_fields.h"

#include <fmt/format.h>

#include <array>
#include <charconv>

#include "base/text.h"

namespace drumlin::feed {
namespace {

constexpr std::string_view address = "Address";
constexpr std::string_view custom = "__c";

// The last digit's lowest bit is the first field.
void add_bits(std::string_view hex, std::span<const contract::DeclaredField> fields,
              const std::string& prefix, std::vector<std::string>& paths) {
  for (size_t place = 0; place < hex.size(); ++place) {
    const size_t digit =
        std::string_view("0123456789abcdef").find(lower(hex[hex.size() - 1 - place]));
    if (digit == std::string_view::npos)
      throw Error("feed.bad-message", "a bitmap is not hexadecimal");
    for (size_t bit = 0; bit < 4; ++bit) {
      if ((digit >> bit & 1) == 0) continue;
      if ((4 * place) + bit >= fields.size()) throw needs_schema();
      paths.push_back(prefix + fields[(4 * place) + bit].name);
    }
  }
}

}  // namespace

Error needs_schema() {
  return {"feed.needs-schema",
          "the event's bitmaps do not match its fields: give its Avro schema with --metadata"};
}

bool is_bitmap(const Value& item) { return !item.text.empty() && is_digit(item.text.front()); }

std::vector<std::string> listed_paths(std::span<const Value> list,
                                      std::span<const contract::DeclaredField> fields) {
  std::vector<std::string> paths;
  for (const Value& item : list) {
    if (!is_bitmap(item)) {
      paths.emplace_back(item.text);
    } else if (item.text.starts_with("0x")) {
      add_bits(item.text.substr(2), fields, "", paths);
    } else {
      size_t at = SIZE_MAX;
      const std::string_view rest(std::from_chars(item.text.begin(), item.text.end(), at).ptr,
                                  item.text.end());
      if (!rest.starts_with("-0x") || at >= fields.size()) throw needs_schema();
      add_bits(rest.substr(3), fields[at].members, fields[at].name + '.', paths);
    }
  }
  return paths;
}

std::string flat_name(std::string_view compound, std::string_view part) {
  // Queries write an address's parts in camel case.
  std::string name(part);
  if (!name.empty()) name.front() = upper(name.front());
  if (compound.ends_with(custom)) {
    return fmt::format("{}__{}__s", compound.substr(0, compound.size() - custom.size()), name);
  }
  if (compound.ends_with(address)) {
    return std::string(compound.substr(0, compound.size() - address.size())) + name;
  }
  return compound == "Name" || compound == "Location" ? name : fmt::format("{}.{}", compound, name);
}

std::span<const std::string_view> address_parts(std::string_view field) {
  static constexpr std::array<std::string_view, 10> parts{
      "Street",   "City",      "State",           "PostalCode", "Country",
      "Latitude", "Longitude", "GeocodeAccuracy", "StateCode",  "CountryCode"};
  for (const std::string_view kind :
       {"", "Billing", "Shipping", "Mailing", "Other", "PersonMailing", "PersonOther"}) {
    if (field.starts_with(kind) && field.substr(kind.size()) == address) return parts;
  }
  return {};
}

}  // namespace drumlin::feed
