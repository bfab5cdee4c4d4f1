// Tab completion. A shell's script asks the program, which answers from its commands' definitions.
#pragma once

#include <CLI/CLI.hpp>
#include <span>
#include <string>
#include <string_view>

namespace drumlin::cli {

/// The first argument with which a script asks. The words that were typed follow it.
constexpr std::string_view completion_request = "__complete";

/// `shell` is bash, zsh or fish.
std::string_view completion_script(std::string_view shell);

/// What the last of the words may become: a line for each, with a tab before its description.
/// With none, the shell offers files.
std::string complete(const CLI::App& program, std::span<const std::string> words);

}  // namespace drumlin::cli
