// The doctor's checks. Each fills in what it found, and may throw what ended it.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "app/doctor/doctor.h"
#include "schema/feed_settings.h"

namespace drumlin::app {

Diagnostic lacks_privilege(std::string message, std::string next_step);
/// A warning: what is missing may yet appear.
Diagnostic not_there_yet(std::string message, std::string next_step);

/// A database's file, or the folder in which it would be made. Says whether it can be opened.
bool examine_database_file(const std::filesystem::path& file, Examined& found);

void examine_warehouse(const Session& project, std::span<const std::string> tables,
                       Examined& found);
void examine_state(const Session& session, Examined& found);
void examine_feed(const Session& session, const FeedSettings& feed, Examined& found);
/// `written` is a URL with its ${VARIABLES}, under which `path` must answer a GET.
void examine_service(const std::string& written, std::string_view path, Examined& found);

}  // namespace drumlin::app
