// Routes for the dashboard's files. Only those of the login page need no token.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "dashboard/files.h"
#include "server/route.h"

namespace drumlin::server {
namespace {

Response file_at(std::string_view path) {
  const auto files = dashboard::files();
  const auto found = std::ranges::find(files, path, &dashboard::File::path);
  if (found == files.end()) throw Error("request.unknown-route", "the dashboard has no such file");
  return {.body = {found->bytes.begin(), found->bytes.end()},
          .content_type = std::string(dashboard::media_type(path))};
}

Route page(std::string path, std::optional<Role> role, std::string summary, const char* file) {
  return {.method = "GET",
          .path = std::move(path),
          .role = role,
          .summary = std::move(summary),
          .answer = "text/html",
          .handler = [file](Request&) { return file_at(file); }};
}

Route folder(const std::string& name, std::optional<Role> role) {
  return {.method = "GET",
          .path = fmt::format("/{}/{{file}}", name),
          .role = role,
          .summary = "A script, style or image of the dashboard",
          .answer = "*/*",
          .handler = [name](Request& request) {
            return file_at(name + "/" + request.parameter("file"));
          }};
}

}  // namespace

Routes page_routes() {
  return {page("/", Role::viewer, "The dashboard", "index.html"),
          page("/login", std::nullopt, "The dashboard's login page", "login.html"),
          folder("login", std::nullopt),
          folder("app", Role::viewer),
          folder("app/pages", Role::viewer),
          folder("app/parts", Role::viewer),
          folder("app/style", Role::viewer)};
}

}  // namespace drumlin::server
