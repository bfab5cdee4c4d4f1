// Routes for feeds: taking their records, pausing them, and their dead letters.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "app/feed/feeds.h"
#include "base/text.h"
#include "present/feed_json.h"
#include "present/json.h"
#include "present/json_parts.h"
#include "project/feed_section.h"
#include "server/hubspot.h"
#include "server/route.h"
#include "server/withhold.h"

namespace drumlin::server {
namespace {

using present::to_json;

// The feed knows compression by its first bytes, and would keep anything else as dead letters.
void require_plain_records(const Request& request) {
  constexpr auto known =
      std::to_array<std::string_view>({"", "identity", "gzip", "x-gzip", "zstd"});
  if (!std::ranges::contains(known, lower(request.header("content-encoding")))) {
    throw bad_input("a body may be compressed only with gzip or zstd");
  }
  if (lower(request.header("content-type")).starts_with("multipart/")) {
    throw bad_input("send the records as the body itself, not as a form");
  }
}

Response push(Request& request) {
  const Service& service = request.service();
  const FeedSettings& feed = project::feed_named(service.config, request.parameter("feed"));
  if (!feed.http) {
    throw Error("request.bad-input", fmt::format("the feed {} does not read HTTP", feed.name),
                "declare one with `http = true`");
  }
  require_plain_records(request);
  const app::Pushed pushed = service.inboxes.at(feed.name)->push(request.take_body());
  return json(present::document({{"rows", pushed.rows}, {"dead_letters", pushed.dead_letters}}));
}

Response feeds(Request& request) {
  std::vector<app::FeedStatus> all = app::list_feeds(request.session());
  for (app::FeedStatus& feed : all) withhold(request, feed.problem);
  return json(to_json(all));
}

template <bool Paused>
Response set_paused(Request& request) {
  return json(
      to_json(std::vector{app::set_paused(request.session(), request.parameter("feed"), Paused)}));
}

// A producer's token lies in other people's systems, and must not read what others have sent.
Response letters(Request& request) {
  std::vector<state::KeptLetter> kept =
      app::list_dead_letters(request.session(), {request.query("table"), request.query("feed")},
                             request.number("limit", 100, 1000));
  for (state::KeptLetter& letter : kept) {
    if (!may_read_records(request)) letter.why.evidence.clear();
  }
  return json(to_json(kept));
}

app::LetterChoice chosen_letters(Request& request) {
  const present::Json body = request.json();
  app::LetterChoice choice;
  if (std::string table = text_member(body, "table"); !table.empty())
    choice.table = std::move(table);
  if (std::string feed = text_member(body, "feed"); !feed.empty()) choice.feed = std::move(feed);
  return choice;
}

Response replay(Request& request) {
  const app::LetterChoice choice = chosen_letters(request);
  return json(to_json(app::replay_dead_letters(request.session(), choice)));
}

Response discard(Request& request) {
  const app::LetterChoice choice = chosen_letters(request);
  if (!choice.table && !choice.feed) {
    throw bad_input(R"(say whose letters to discard, with "table" or "feed")");
  }
  return json(to_json(present::Discarded{app::discard_dead_letters(request.session(), choice)}));
}

}  // namespace

Routes feed_routes() {
  const Shape listed = R"({"feeds": ["Feed"]})";
  const Shape choice = R"({"table?": "string", "feed?": "string"})";
  return {
      {.method = "GET",
       .path = "/api/v1/feeds",
       .role = Role::viewer,
       .summary = "The declared feeds, with their lag, parked values and dead letters",
       .answer = listed,
       .handler = feeds},
      {.method = "POST",
       .path = "/api/v1/feeds/{feed}/records",
       .role = Role::producer,
       .summary = "Store records durably. HubSpot's signature may stand for a token",
       .body = "*/*",
       .answer = R"({"rows": "integer", "dead_letters": "integer"})",
       .handler = push,
       .signer = hubspot_signer},
      {.method = "POST",
       .path = "/api/v1/feeds/{feed}/pause",
       .role = Role::approver,
       .summary = "Pause a feed, wherever it runs",
       .answer = listed,
       .handler = set_paused<true>},
      {.method = "POST",
       .path = "/api/v1/feeds/{feed}/resume",
       .role = Role::approver,
       .summary = "Let a paused feed go on",
       .answer = listed,
       .handler = set_paused<false>},
      {.method = "GET",
       .path = "/api/v1/dead-letters",
       .role = Role::viewer,
       .summary = "The latest records that could not be stored. Below approver, raw is empty",
       .query = {{"table", "string", "Only this table's"},
                 {"feed", "string", "Only this feed's"},
                 {"limit", "integer", "How many: 100 unless given, and at most 1,000"}},
       .answer = R"({"dead_letters": ["DeadLetter"]})",
       .handler = letters},
      {.method = "POST",
       .path = "/api/v1/dead-letters/replay",
       .role = Role::approver,
       .summary = "Read dead letters again: a table's, a feed's or all",
       .body = choice,
       .answer = "Load",
       .handler = replay},
      {.method = "POST",
       .path = "/api/v1/dead-letters/discard",
       .role = Role::admin,
       .summary = "Remove a table's or a feed's dead letters for good",
       .body = choice,
       .answer = R"({"discarded": "integer"})",
       .handler = discard},
  };
}

}  // namespace drumlin::server
