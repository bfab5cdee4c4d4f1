#include "server/http.h"

#define CPPHTTPLIB_OPENSSL_SUPPORT
#define CPPHTTPLIB_LISTEN_BACKLOG 1024
// An idle connection looks this often for the end of the service.
#define CPPHTTPLIB_KEEPALIVE_TIMEOUT_CHECK_INTERVAL_USECOND 200'000
#include <fmt/format.h>
#include <httplib.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <future>
#include <thread>

#include "base/text.h"

namespace drumlin::server {
namespace {

namespace tls = httplib::tls;
using std::chrono::steady_clock;

constexpr size_t most_connections = 512;
constexpr time_t handshake_seconds = 10;

// The library limits each wait, which lets a client that trickles bytes stay for ever. This limits
// their sum.
class TimedStream final : public httplib::Stream {
 public:
  TimedStream(httplib::Stream& inner, steady_clock::duration time)
      : inner_(inner), to_read_(time), to_write_(time) {}

  ssize_t read(char* bytes, size_t size) override {
    const auto left = std::chrono::duration_cast<std::chrono::microseconds>(to_read_).count();
    inner_.set_read_timeout(left / 1'000'000, left % 1'000'000);
    return spend(to_read_, [&] { return inner_.read(bytes, size); });
  }
  ssize_t write(const char* bytes, size_t size) override {
    return spend(to_write_, [&] { return inner_.write(bytes, size); });
  }
  /// Nothing more can be read from it.
  bool broken() const { return broken_; }

  bool is_readable() const override { return inner_.is_readable(); }
  bool wait_readable() const override { return inner_.wait_readable(); }
  bool wait_writable() const override { return inner_.wait_writable(); }
  void get_remote_ip_and_port(std::string& ip, int& port) const override {
    inner_.get_remote_ip_and_port(ip, port);
  }
  void get_local_ip_and_port(std::string& ip, int& port) const override {
    inner_.get_local_ip_and_port(ip, port);
  }
  socket_t socket() const override { return inner_.socket(); }
  time_t duration() const override { return inner_.duration(); }

 private:
  template <class Work>
  ssize_t spend(steady_clock::duration& left, const Work& work) {
    const auto began = steady_clock::now();
    const ssize_t done = left.count() > 0 ? work() : -1;
    left -= steady_clock::now() - began;
    if (done <= 0) {
      broken_ = true;
      to_read_ = {};
    }
    return done;
  }

  httplib::Stream& inner_;
  steady_clock::duration to_read_;
  steady_clock::duration to_write_;
  bool broken_ = false;
};

// The library's pool can leave part of a burst of connections queued behind ones that stay open.
class ThreadPerConnection final : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> serve) override {
    std::erase_if(running_, [](const std::future<void>& each) {
      return each.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    if (running_.size() == most_connections) return false;
    try {
      running_.push_back(std::async(std::launch::async, std::move(serve)));
    } catch (const std::system_error&) {
      return false;  // The machine has no more threads to give.
    }
    return true;
  }

  void shutdown() override { running_.clear(); }

 private:
  std::vector<std::future<void>> running_;
};

// Left to itself, the library would cut answers to ranges, match the path with a regular
// expression, and take bodies apart by their type or encoding, without checking that a compressed
// one is whole.
void keep_library_out(httplib::Request& request) {
  request.ranges.clear();
  request.path = "/";
  // It would also take the connection's next request for the body of a POST or DELETE with none.
  if (!request.has_header("Content-Length") && !request.has_header("Transfer-Encoding")) {
    request.set_header("Content-Length", "0");
  }
  for (const std::string name : {"Content-Type", "Content-Encoding"}) {
    const std::string value = request.get_header_value(name);
    if (request.headers.erase(name) > 0) request.headers.emplace(":" + name, value);
  }
}

std::string read_body(const httplib::Request& request, const httplib::ContentReader& reader,
                      const httplib::Response& response, size_t limit) {
  if (request.get_header_value_u64("Content-Length") > limit) throw body_too_large(limit);
  std::string body;
  bool over = false;
  const bool whole = reader([&](const char* bytes, size_t size) {
    over = over || body.size() + size > limit;
    if (!over) body.append(bytes, size);
    return true;
  });
  if (over || response.status == httplib::PayloadTooLarge_413) throw body_too_large(limit);
  if (!whole) {
    throw Error("request.incomplete", "the body broke off, or took too long to arrive",
                "send it again; request_seconds in [serve] is the time allowed");
  }
  return body;
}

Incoming incoming_of(const httplib::Request& request) {
  Incoming incoming{.method = request.method,
                    .target = request.target,
                    .query = {request.params.begin(), request.params.end()},
                    .peer = request.remote_addr,
                    .read_body = [](size_t /*limit*/) { return std::string(); }};
  for (const auto& [name, value] : request.headers) {
    std::string& joined = incoming.headers[lower(name.substr(name.starts_with(':') ? 1 : 0))];
    joined += joined.empty() ? value : ", " + value;
  }
  return incoming;
}

void fill(httplib::Response& out, Response response) {
  out.status = response.status;
  for (const auto& [name, value] : response.headers) out.set_header(name, value);
  if (!response.body.empty()) out.set_content(std::move(response.body), response.content_type);
}

}  // namespace

Error body_too_large(size_t limit) {
  return {"request.too-large",
          fmt::format("the body is over {}", counted(static_cast<long long>(limit), "byte")),
          "send less at a time; max_body_bytes in [serve] is the limit for records"};
}

class Listener::Connections final : public httplib::Server {
 public:
  explicit Connections(const Listener::Options& options) : request_time_(options.request_time) {
    if (!options.certificate.empty()) load_certificate(options);
    new_task_queue = [] { return new ThreadPerConnection; };
    set_tcp_nodelay(true);
    set_keep_alive_max_count(100'000);
    set_read_timeout(request_time_);
    set_write_timeout(request_time_);
    // What is sent past the limit is read and dropped, so that its sender gets to read the refusal.
    set_payload_max_length(2 * options.max_body_bytes);
    // The library's own choice, SO_REUSEPORT, would let a second service share the port in silence.
    set_socket_options([](socket_t socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
    errno = 0;
    port = options.port == 0 ? bind_to_any_port(options.host) : options.port;
    if (options.port == 0 ? port < 0 : !bind_to_port(options.host, port)) {
      throw Error("serve.cannot-listen",
                  fmt::format("cannot listen on {}:{}: {}", options.host, options.port,
                              errno != 0 ? std::strerror(errno) : "the host is not known"),
                  "choose another address with --listen");
    }
  }

  void answer_with(const Listener::Handler& handler) {
    set_pre_routing_handler([=](const httplib::Request& request, httplib::Response& response) {
      if (request.method == "POST" || request.method == "PUT") return HandlerResponse::Unhandled;
      fill(response, handler(incoming_of(request)));
      return HandlerResponse::Handled;
    });
    const auto with_body = [=](const httplib::Request& request, httplib::Response& response,
                               const httplib::ContentReader& reader) {
      Incoming incoming = incoming_of(request);
      incoming.read_body = [&](size_t limit) {
        return read_body(request, reader, response, limit);
      };
      fill(response, handler(incoming));
    };
    Post("/", with_body).Put("/", with_body);
  }

  int port = 0;
  std::atomic<bool> finished = false;
  std::jthread thread;

 private:
  void load_certificate(const Listener::Options& options) {
    tls_.reset(tls::create_server_context());
    // With no passphrase given, OpenSSL would ask for one on the terminal.
    SSL_CTX_set_default_passwd_cb(static_cast<SSL_CTX*>(tls_.get()),
                                  [](char*, int, int, void*) { return 0; });
    if (!tls::set_server_cert_file(tls_.get(), options.certificate.c_str(), options.key.c_str(),
                                   nullptr)) {
      throw Error("serve.bad-certificate",
                  fmt::format("cannot use {} with the key {}: {}", options.certificate, options.key,
                              tls::error_string(tls::get_error())),
                  "give a PEM certificate chain and its PEM key, which has no passphrase");
    }
  }

  bool process_and_close_socket(socket_t socket) override {
    std::string peer;
    int peer_port = 0;
    httplib::detail::get_remote_ip_and_port(socket, peer, peer_port);
    const auto serve_one = [&](httplib::Stream& stream, bool last, bool& closed) {
      TimedStream timed(stream, request_time_);
      return process_request(timed, peer, peer_port, {}, 0, last, closed, keep_library_out) &&
             !timed.broken();
    };
    if (!tls_) {
      httplib::detail::process_server_socket(
          svr_sock_, socket, keep_alive_max_count_, keep_alive_timeout_sec_, read_timeout_sec_,
          read_timeout_usec_, write_timeout_sec_, write_timeout_usec_, serve_one);
    } else if (const Owned session(tls::create_session(tls_.get(), socket), tls::free_session);
               session &&
               tls::accept_nonblocking(session.get(), socket, handshake_seconds, 0, nullptr)) {
      httplib::detail::process_server_socket_ssl(
          svr_sock_, session.get(), socket, keep_alive_max_count_, keep_alive_timeout_sec_,
          read_timeout_sec_, read_timeout_usec_, write_timeout_sec_, write_timeout_usec_,
          serve_one);
      tls::shutdown(session.get(), false);
    }
    httplib::detail::shutdown_socket(socket);
    httplib::detail::close_socket(socket);
    return true;
  }

  using Owned = std::unique_ptr<void, void (*)(void*)>;

  std::chrono::milliseconds request_time_;
  Owned tls_{nullptr, tls::free_context};
};

Listener::Listener(const Options& options) : connections_(std::make_unique<Connections>(options)) {}

Listener::~Listener() {
  stop();
  connections_->thread = {};
}

int Listener::port() const { return connections_->port; }

void Listener::start(const Handler& handler) {
  connections_->answer_with(handler);
  connections_->thread = std::jthread([this] {
    connections_->listen_after_bind();
    connections_->finished = true;
  });
  connections_->wait_until_ready();
}

void Listener::stop() {
  if (!std::exchange(stopped_, true)) connections_->stop();
}

bool Listener::finished() const { return connections_->finished; }

}  // namespace drumlin::server
