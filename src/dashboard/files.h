// The dashboard's pages, scripts and styles, which the build copies from web/ into the program.
#pragma once

#include <span>
#include <string_view>

namespace drumlin::dashboard {

struct File {
  /// Under web/: "app/main.js".
  std::string_view path;
  std::span<const unsigned char> bytes;
};

std::span<const File> files();

/// Of one of those files.
std::string_view media_type(std::string_view path);

}  // namespace drumlin::dashboard
