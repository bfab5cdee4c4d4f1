#include "app/kafka/unframer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "state/feed_runs.h"

namespace drumlin::app {
namespace {

using std::chrono::steady_clock;

constexpr std::string_view own_registry = "drumlin";
// Bytes that only look like a frame can name any number of schemas.
constexpr size_t most_unknown = 10'000;
constexpr std::chrono::seconds unknown_for{2};

// No JSON text starts with either byte.
bool is_framed(const feed::Payload& payload) {
  if (!payload.bytes) return false;
  return payload.schema_header || payload.bytes->starts_with('\0') ||
         payload.bytes->starts_with('\1');
}

feed::Payload kept(Haul& haul, const feed::Payload& payload) {
  const auto keep = [&](std::string_view text) { return haul.keep(text); };
  return {payload.bytes.transform(keep), payload.schema_header.transform(keep)};
}

std::string text_of(const contract::SchemaId& id) {
  return std::visit([](const auto& value) { return fmt::to_string(value); }, id);
}

}  // namespace

std::string place_of(const feed::KafkaMessage& message) {
  return fmt::format("{}/{}@{}", message.partition->topic, message.partition->number,
                     message.offset);
}

state::DeadLetter letter_of(const feed::KafkaMessage& message, std::string code,
                            std::string reason) {
  using Kind = state::DeadLetter::Kind;
  return {.source = place_of(message),
          .offset = message.offset,
          .code = std::move(code),
          .reason = std::move(reason),
          .raw = std::string(message.value.bytes.value_or("")),
          .kind = message.value.bytes ? Kind::message : Kind::tombstone,
          .key = std::string(message.key.bytes.value_or("")),
          .value_header = std::string(message.value.schema_header.value_or("")),
          .key_header = std::string(message.key.schema_header.value_or(""))};
}

feed::Partition partition_of(const state::DeadLetter& letter) {
  const size_t slash = letter.source.find('/');
  return {letter.source.substr(0, slash), "", std::stoi(letter.source.substr(slash + 1))};
}

feed::KafkaMessage message_of(const state::DeadLetter& letter, const feed::Partition& partition) {
  const auto unless_empty = [](const std::string& text) {
    return text.empty() ? std::nullopt : std::optional<std::string_view>(text);
  };
  feed::KafkaMessage message{.partition = &partition,
                             .offset = letter.offset,
                             .value = {letter.raw, unless_empty(letter.value_header)},
                             .key = {unless_empty(letter.key), unless_empty(letter.key_header)}};
  if (letter.kind == state::DeadLetter::Kind::tombstone) message.value.bytes.reset();
  return message;
}

Unframer::Unframer(Session& session, const FeedSettings& settings)
    : session_(session), settings_(settings) {
  const std::string& url =
      settings.kafka.registry.empty() ? session.environment().registry : settings.kafka.registry;
  names_registry_ = !url.empty();
  if (names_registry_ && url != own_registry) outside_.emplace(project::expand_variables(url));
}

// The schemas that feeds and watches record have ids too, which no producer was ever given.
contract::Definition Unframer::registered(const contract::SchemaId& id) {
  state::RegistryState registry(session_.store());
  const auto* guid = std::get_if<std::string>(&id);
  const std::optional<int64_t> number = guid ? registry.id_with(*guid) : std::get<int64_t>(id);
  const auto was_registered = [&](const state::Reference& holder) {
    return registry.version(holder.subject, holder.version)->source == "registered";
  };
  if (!number || std::ranges::none_of(registry.holders(*number), was_registered)) {
    throw Error("registry.not-found",
                fmt::format("Drumlin's registry has no schema {}", text_of(id)));
  }
  return registry.schema(*number)->definition;
}

Unframer::Known& Unframer::schema_of(const contract::SchemaId& id) {
  if (const auto found = known_.find(id); found != known_.end()) {
    if (found->second.schema || steady_clock::now() < found->second.retry_at) return found->second;
  }
  Known known;
  try {
    known.definition = outside_ ? outside_->definition(id) : registered(id);
    known.schema = contract::read_schema(known.definition);
  } catch (const Error& error) {
    const bool of_schema =
        error.code() == "registry.not-found" ||
        (error.code().starts_with("contract.") && error.code() != "contract.no-protobuf");
    if (!of_schema) throw;
    known.problem = error.diagnostic();
    known.retry_at = steady_clock::now() + unknown_for;
    if (++unknown_ % most_unknown == 0)
      std::erase_if(known_, [](const auto& entry) { return !entry.second.schema; });
  }
  return known_[id] = std::move(known);
}

Unframer::Unframed Unframer::unframe(Haul& haul, const feed::Payload& payload) {
  contract::Frame frame;
  try {
    frame = contract::read_frame(*payload.bytes, payload.schema_header);
  } catch (const Error& error) {
    return {.problem = error.diagnostic()};
  }
  Known& known = schema_of(frame.id);
  if (!known.schema) return {.problem = known.problem};
  try {
    decoded_.clear();
    const std::vector<int> path = contract::decode_frame(frame, *known.schema, decoded_);
    feed::DeclaredPtr& declared = known.declared[path];
    if (!declared) {
      declared = std::make_shared<const feed::Declared>(
          feed::Declared{.fields = known.schema->fields(path), .definition = known.definition});
    }
    decoded_.pop_back();
    return {haul.keep(decoded_), &declared};
  } catch (const Error& error) {
    return {.problem = error.diagnostic()};
  }
}

// Otherwise a missing setting would turn a whole topic into dead letters.
void Unframer::require_registry(const Diagnostic& problem) {
  if (names_registry_ || proven_ || problem.code != "registry.not-found") return;
  proven_ = state::FeedRuns(session_.store(), settings_.name).record().rows > 0;
  if (proven_) return;
  throw Error("kafka.no-registry",
              fmt::format("the messages of the feed {} need a schema registry: {}", settings_.name,
                          problem.message),
              fmt::format(R"(set `registry` to its URL, or to "{}" to keep such messages as dead )"
                          "letters",
                          own_registry));
}

void Unframer::add(Haul& haul, const feed::KafkaMessage& arrived) {
  feed::KafkaMessage message = arrived;
  message.value = kept(haul, arrived.value);
  message.key = kept(haul, arrived.key);
  const std::string_view raw = message.value.bytes.value_or("");

  Unframed value{.json = raw};
  if (raw.size() > feed::max_line_bytes) {
    value.problem = {"feed.too-large",
                     fmt::format("the message is longer than {} MiB", feed::max_line_bytes >> 20)};
  } else if (is_framed(message.value)) {
    value = unframe(haul, message.value);
  }
  if (value.problem) {
    require_registry(*value.problem);
    haul.unreadable.push_back(letter_of(message, value.problem->code, value.problem->message));
    // No field can be taken out of bytes that cannot be read.
    if (!settings_.shape.exclude.empty())
      haul.unreadable.back().raw = haul.unreadable.back().key = "";
    return;
  }
  proven_ |= message.value.bytes.has_value();

  // A key that is a plain binary number starts as a frame does.
  Unframed key{.json = message.key.bytes.value_or("")};
  if (is_framed(message.key) && (message.key.schema_header || value.schema || raw.empty())) {
    if (Unframed framed = unframe(haul, message.key); !framed.problem) key = std::move(framed);
  }
  haul.chunk.messages.push_back(
      {.value = message.value.bytes ? std::optional(value.json) : std::nullopt,
       .key = key.json,
       .raw = raw,
       .schema = value.schema,
       .key_schema = key.schema,
       .topic = message.partition->topic,
       .partition = message.partition->number,
       .offset = message.offset,
       .time = message.time});
  haul.arrivals.push_back(message);
}

}  // namespace drumlin::app
