#include "server/serve.h"

#include <fmt/format.h>

#include <atomic>
#include <csignal>
#include <thread>
#include <utility>

#include "app/feed/feeds.h"
#include "app/service/jobs.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "driver/url.h"
#include "schema/feed_settings.h"
#include "server/dispatch.h"
#include "server/hubspot.h"
#include "warehouse/duckdb/turns.h"

namespace drumlin::server {
namespace {

using std::chrono::steady_clock;
using Level = app::LogLine::Level;

constexpr std::chrono::seconds time_to_cancel{5};

std::atomic<int> signals{0};

// In other commands the first signal cancels the statement in hand. Here it lets that finish.
void count_signals() {
  struct sigaction action{};
  action.sa_handler = [](int) { ++signals; };
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

void wait_until(const std::function<bool()>& condition) {
  while (!condition()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
}

Listener::Options listener_options(const project::Config& config, const ServeOptions& chosen) {
  const project::ServeSettings& settings = config.serve;
  const std::string listen = chosen.listen.value_or(settings.listen);
  const size_t colon = listen.rfind(':');
  const auto port = whole_number(std::string_view(listen).substr(colon + 1), UINT16_MAX);
  if (!port) {
    throw Error("usage.bad-arguments", fmt::format("'{}' is not an address to listen on", listen),
                "give HOST:PORT, such as 127.0.0.1:8642 or 0.0.0.0:8642");
  }
  std::string host = colon == std::string::npos ? "" : listen.substr(0, colon);
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
  const auto in_project = [&](const std::string& file) {
    return file.empty() ? file : (config.root / file).string();
  };
  Listener::Options options{.host = host.empty() ? "127.0.0.1" : host,
                            .port = static_cast<int>(*port),
                            .certificate = chosen.tls_cert.value_or(in_project(settings.tls_cert)),
                            .key = chosen.tls_key.value_or(in_project(settings.tls_key)),
                            .max_body_bytes = static_cast<size_t>(settings.max_body_bytes),
                            .request_time = settings.request_time};
  if (options.certificate.empty() != options.key.empty()) {
    throw Error("usage.bad-arguments", "TLS needs both a certificate and its key",
                "give --tls-cert and --tls-key, or tls_cert and tls_key in [serve]");
  }
  return options;
}

Site site_of(const project::Config& config, const Listener::Options& options) {
  Site site{.tls = !options.certificate.empty()};
  std::vector<std::string> hosts;
  for (const std::string& host : config.serve.hosts) {
    hosts.push_back(lower(host.substr(0, host.find(':'))));
  }
  if (!config.serve.url.empty()) {
    site.url = project::resolve_url(config.serve.url, config.root);
    if (site.url.ends_with('/')) site.url.pop_back();
    const bool web = site.url.starts_with("http://") || site.url.starts_with("https://");
    const std::string host = web ? site.url.substr(site.url.find("//") + 2) : "";
    if (host.empty() || host.find_first_of("/?#@") != std::string::npos) {
      throw Error("config.bad-value", "`url` in [serve] is not just a scheme and a host",
                  "write it like https://drumlin.example.com");
    }
    hosts.push_back(lower(host.substr(0, host.find(':'))));
  }
  // On a network it may be called by any name, and the token alone guards it.
  if (!hosts.empty() || driver::is_loopback(options.host)) site.hosts = std::move(hosts);
  return site;
}

std::string url_of(const Listener::Options& options, int port) {
  const std::string host = options.host.contains(':') ? '[' + options.host + ']' : options.host;
  return fmt::format("{}://{}:{}", options.certificate.empty() ? "http" : "https", host, port);
}

bool drain(Listener& listener, Service& service) {
  service.log({.message = "draining"});
  listener.stop();
  service.supervisor.stop();
  const auto finished = [&] { return listener.finished() && service.supervisor.finished(); };
  const auto wait = [&](steady_clock::duration time) {
    const auto deadline = steady_clock::now() + time;
    const int seen = signals;
    wait_until([&] { return finished() || signals > seen || steady_clock::now() > deadline; });
    return finished();
  };
  if (wait(service.config.serve.drain_time)) return true;
  service.log({Level::warning, "cancelling the work that is left"});
  set_interrupted(true);
  // All that was acknowledged is stored, and a migration that is cut off is resumed.
  if (!wait(time_to_cancel)) std::_Exit(EXIT_FAILURE);
  return false;
}

}  // namespace

bool serve(app::Session& session, const ServeOptions& options, const Console& console) {
  count_signals();
  give_way_at_duckdb_files();
  const app::Log& log = console.log;
  const project::Config& config = session.config();
  const Listener::Options listening = listener_options(config, options);
  app::Credentials credentials(session);
  app::SessionPool sessions(session);
  app::Supervisor supervisor(session, log);
  Service service{
      config, site_of(config, listening), log, console.to_text, credentials, sessions, supervisor};
  for (const auto& [name, feed] : config.feeds) {
    if (!feed->hubspot_secret.empty()) hubspot_secret(*feed);  // It fails now, not at a webhook.
    if (feed->http) service.inboxes[name] = std::make_shared<app::Inbox>(session.options(), name);
  }
  std::vector<app::Job> jobs = app::service_jobs(session, log);
  Listener listener(listening);

  // Only now, since a token that was made and never shown would lock everyone out.
  const Started started{url_of(listening, listener.port()), credentials.make_first_token()};
  for (app::Job& job : jobs) supervisor.start(std::move(job));
  listener.start([&](const Incoming& incoming) { return dispatch(incoming, service); });
  console.announce(started);
  log({.message = "listening",
       .fields = {{"url", started.url}, {"environment", config.environment.name}}});
  if (!driver::is_loopback(listening.host) && !service.site.tls &&
      !service.site.url.starts_with("https:")) {
    log({Level::warning,
         "tokens will cross the network in the clear: give --tls-cert and --tls-key"});
  }

  wait_until([&] { return signals > 0 || listener.finished(); });
  const bool clean = drain(listener, service) && signals > 0;
  log({.message = "stopped"});
  return clean;
}

}  // namespace drumlin::server
