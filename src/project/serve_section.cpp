#include "project/serve_section.h"

#include <algorithm>

namespace drumlin::project {
namespace {

void read_seconds(Section& section, std::string_view key, std::chrono::milliseconds& time) {
  constexpr double most_seconds = 1e6;
  if (const auto seconds = section.number(key)) {
    time = std::chrono::ceil<std::chrono::milliseconds>(
        std::chrono::duration<double>(std::min(most_seconds, *seconds)));
  }
}

}  // namespace

void read_serve(Section& section, ServeSettings& settings) {
  settings.listen = section.text("listen").value_or(settings.listen);
  settings.url = section.text("url").value_or("");
  settings.hosts = section.texts("hosts").value_or(std::vector<std::string>());
  settings.tls_cert = section.text("tls_cert").value_or("");
  settings.tls_key = section.text("tls_key").value_or("");
  settings.max_body_bytes = section.count("max_body_bytes").value_or(settings.max_body_bytes);
  if (settings.max_body_bytes == 0) throw section.bad_value("max_body_bytes", "must be above 0");
  read_seconds(section, "request_seconds", settings.request_time);
  if (settings.request_time.count() == 0) {
    throw section.bad_value("request_seconds", "must be above 0");
  }
  read_seconds(section, "drain_seconds", settings.drain_time);
  read_seconds(section, "watch_seconds", settings.watch_every);
  settings.propose = section.flag("propose").value_or(false);
}

}  // namespace drumlin::project
