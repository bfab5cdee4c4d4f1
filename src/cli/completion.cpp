#include "cli/completion.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <vector>

namespace drumlin::cli {
namespace {

// Bash makes "=" a word of its own, and leaves what stands before it in place.
constexpr std::string_view bash_script = R"(_drumlin() {
  local word words=("${COMP_WORDS[@]:1:COMP_CWORD}")
  if [[ ${words[-1]} == = ]]; then words+=(""); fi
  COMPREPLY=()
  while read -r word _; do
    COMPREPLY+=("$word")
  done < <(drumlin __complete "${words[@]}")
}
complete -o default -F _drumlin drumlin
)";

constexpr std::string_view zsh_script = R"zsh(#compdef drumlin
_drumlin() {
  local -a offers=(${(f)"$(drumlin __complete "${(@)words[2,CURRENT]}")"})
  offers=("${(@)offers/$'\t'/:}")
  if (($#offers)); then _describe drumlin offers; else _files; fi
}
if [[ $funcstack[1] == _drumlin ]]; then _drumlin; else compdef _drumlin drumlin; fi
)zsh";

constexpr std::string_view fish_script = R"(function __drumlin_offers
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l offers (drumlin __complete $words[2..] "$typed")
    if set -q offers[1]
        printf '%s\n' $offers
    else
        __fish_complete_path "$typed"
    end
end
complete --command drumlin --no-files --arguments '(__drumlin_offers)'
)";

struct Offer {
  std::string word;
  std::string description;
};

// The options of the command and of those above it, which it takes too.
std::vector<const CLI::Option*> options_of(const CLI::App* command) {
  std::vector<const CLI::Option*> options;
  for (; command != nullptr; command = command->get_parent())
    options.append_range(command->get_options());
  return options;
}

const CLI::Option* option_with_value(const CLI::App* command, const std::string& word) {
  if (!word.starts_with("--")) return nullptr;
  for (const CLI::Option* option : options_of(command)) {
    if (option->check_name(word)) return option->get_items_expected_max() > 0 ? option : nullptr;
  }
  return nullptr;
}

// The help shows a closed set of values as "text|json".
std::vector<Offer> values_of(const CLI::Option& option, const std::string& prefix = "") {
  std::vector<Offer> offers;
  if (!option.get_option_text().contains('|')) return offers;
  for (const auto value : std::views::split(option.get_option_text(), '|'))
    offers.push_back({prefix + std::string(std::string_view(value))});
  return offers;
}

std::vector<Offer> offers_in(const CLI::App* command, size_t arguments, const std::string& typed) {
  if (const size_t equals = typed.find('='); equals != std::string::npos) {
    const CLI::Option* option = option_with_value(command, typed.substr(0, equals));
    return option ? values_of(*option, typed.substr(0, equals + 1)) : std::vector<Offer>();
  }
  std::vector<Offer> offers;
  if (typed.starts_with('-')) {
    for (const CLI::Option* option : options_of(command)) {
      for (const std::string& name : option->get_lnames()) {
        if (!std::ranges::contains(offers, "--" + name, &Offer::word))
          offers.push_back({"--" + name, option->get_description()});
      }
    }
    return offers;
  }
  for (const CLI::App* each : command->get_subcommands({}))
    offers.push_back({each->get_name(), each->get_description()});
  const auto positionals =
      command->get_options([](const CLI::Option* option) { return option->get_positional(); });
  if (arguments < positionals.size()) offers.append_range(values_of(*positionals[arguments]));
  return offers;
}

}  // namespace

std::string_view completion_script(std::string_view shell) {
  if (shell == "bash") return bash_script;
  return shell == "zsh" ? zsh_script : fish_script;
}

std::string complete(const CLI::App& program, std::span<const std::string> words) {
  const CLI::App* command = &program;
  const CLI::Option* awaiting = nullptr;
  size_t arguments = 0;
  for (const std::string& word : words.first(words.size() - 1)) {
    if (awaiting != nullptr) {
      if (word != "=") awaiting = nullptr;
    } else if (word.starts_with('-')) {
      awaiting = option_with_value(command, word);
    } else {
      const auto named = [&](const CLI::App* each) { return each->check_name(word); };
      const std::vector<const CLI::App*> chosen = command->get_subcommands(named);
      if (!chosen.empty()) command = chosen.front();
      arguments = chosen.empty() ? arguments + 1 : 0;
    }
  }
  const std::string& typed = words.back();
  std::string lines;
  for (const Offer& offer :
       awaiting ? values_of(*awaiting) : offers_in(command, arguments, typed)) {
    if (offer.word.starts_with(typed))
      lines += fmt::format("{}\t{}\n", offer.word, offer.description);
  }
  return lines;
}

}  // namespace drumlin::cli
