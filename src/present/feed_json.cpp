#include "present/feed_json.h"

#include "present/json.h"
#include "present/json_parts.h"

namespace drumlin::present {
namespace {

Json feed_json(const app::FeedStatus& feed) {
  return {{"name", feed.name},
          {"source", to_string(feed.source)},
          {"reads", feed.reads},
          {"format", feed.format},
          {"table", feed.table},
          {"tables", feed.tables},
          {"paused", feed.paused},
          {"paused_by", or_null(feed.paused_by)},
          {"running", feed.running},
          {"rows", feed.rows},
          {"lag", feed.lag ? Json(*feed.lag) : Json()},
          {"values_parked", feed.values_parked},
          {"dead_letters", feed.dead_letters},
          {"last_batch_at", or_null(feed.last_batch_at.transform(format_instant).value_or(""))},
          {"problem", feed.problem ? diagnostic_json(*feed.problem) : Json()}};
}

}  // namespace

std::string to_json(const app::IngestResult& result) {
  const auto file_json = [](const app::IngestedFile& file) -> Json {
    return {{"file", file.file}, {"rows", file.rows}, {"lines_skipped", file.lines_skipped}};
  };
  const auto parked_json = [](const app::ParkedField& parked) -> Json {
    return {{"field", parked.field},
            {"values", parked.values},
            {"reason", parked.reason},
            {"file", parked.first.file},
            {"line", parked.first.line}};
  };
  const auto table_json = [](const auto& filled) -> Json {
    return {{"table", to_string(filled.first)}, {"rows", filled.second}};
  };
  return document({{"table", or_null(to_string(result.table))},
                   {"feed", or_null(result.feed)},
                   {"tables", list(result.tables, table_json)},
                   {"rows", result.rows},
                   {"deleted", result.deleted},
                   {"late", result.late},
                   {"erased", result.erased},
                   {"paused", result.paused},
                   {"seconds", result.elapsed.count()},
                   {"files", list(result.files, file_json)},
                   {"applied", list(result.applied, plan_json)},
                   {"waiting", list(result.waiting, plan_json)},
                   {"values_parked", result.values_parked},
                   {"parked", list(result.parked, parked_json)},
                   {"dead_letters", result.dead_letters},
                   {"first_dead_letters", list(result.first_dead_letters, diagnostic_json)},
                   {"diagnostics", list(result.warnings, diagnostic_json)}});
}

std::string to_json(const std::vector<state::KeptLetter>& letters) {
  const auto letter_json = [](const state::KeptLetter& letter) -> Json {
    const Diagnostic& why = letter.why;
    return {{"table", letter.table},  {"feed", or_null(letter.feed)},
            {"file", why.place.file}, {"line", why.place.line},
            {"code", why.code},       {"reason", why.message},
            {"raw", why.evidence},    {"kept_at", format_instant(letter.kept_at)}};
  };
  return document({{"dead_letters", list(letters, letter_json)}});
}

std::string to_json(const app::FeedStatus& feed) { return document(feed_json(feed)); }

std::string to_json(const std::vector<app::FeedStatus>& feeds) {
  return document({{"feeds", list(feeds, feed_json)}});
}

std::string to_json(const Discarded& discarded) {
  return document({{"discarded", discarded.letters}});
}

}  // namespace drumlin::present
