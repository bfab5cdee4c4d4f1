#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "warehouse/warehouse.h"

namespace drumlin {

/// A URL that names a file, without any "?name=value". The path is as typed, so it may hold a '?'.
std::string_view before_options(std::string_view url);

/// The absolute path of the URL's file, or ":memory:". Throws warehouse.bad-url.
std::string duckdb_path(std::string_view url);

/// Checks the URL. The file is opened, and made if missing, on first use.
std::unique_ptr<Warehouse> open_duckdb(std::string_view url);

}  // namespace drumlin
