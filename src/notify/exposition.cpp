#include "notify/exposition.h"

#include <fmt/format.h>

#include "base/text.h"

namespace drumlin::notify {

void Exposition::family(std::string_view name, std::string_view type, std::string_view help) {
  name_ = name;
  text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
}

void Exposition::sample(const Labels& labels, double value, std::string_view suffix) {
  std::string list;
  for (const Labels* some : {&std::as_const(common_), &labels}) {
    for (const auto& [name, text] : *some) {
      if (text.empty()) continue;
      list += fmt::format(R"({}{}="{}")", list.empty() ? "" : ",", name,
                          replace_all(replace_all(printable(text), "\\", "\\\\"), "\"", "\\\""));
    }
  }
  text_ += fmt::format("{}{}{{{}}} {}\n", name_, suffix, list, value);
}

}  // namespace drumlin::notify
