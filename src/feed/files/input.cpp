#include "feed/files/input.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/interrupt.h"

namespace drumlin::feed {
namespace {

constexpr size_t piece_bytes = size_t{64} << 10;

Error unreadable(std::string_view path, int error) {
  return {"file.unreadable",
          fmt::format("cannot read {}: {}", path, std::generic_category().message(error))};
}

class FileInput final : public Input {
 public:
  FileInput(std::string path, const std::stop_token& stop, int descriptor)
      : path_(std::move(path)), stop_(stop), descriptor_(descriptor) {
    struct stat status{};
    if (descriptor_ < 0 || fstat(descriptor_, &status) != 0) throw unreadable(path_, errno);
    if (path_ != "-" && S_ISREG(status.st_mode)) size_ = status.st_size;
  }
  FileInput(const FileInput&) = delete;
  FileInput& operator=(const FileInput&) = delete;
  ~FileInput() override { close(descriptor_); }

  std::optional<size_t> read(std::span<char> into) override {
    constexpr int milliseconds = 50;
    stop_if_interrupted();
    if (stop_.stop_requested()) throw Stopped();
    pollfd watched{.fd = descriptor_, .events = POLLIN};
    if (!size_ && poll(&watched, 1, milliseconds) <= 0) return 0;
    const ssize_t size = size_ ? pread(descriptor_, into.data(), into.size(), offset_)
                               : ::read(descriptor_, into.data(), into.size());
    if (size < 0 && errno != EINTR) throw unreadable(path_, errno);
    if (size == 0) return std::nullopt;
    offset_ += std::max<ssize_t>(size, 0);
    return std::max<ssize_t>(size, 0);
  }

  void skip(int64_t bytes) override {
    if (!size_) return Input::skip(bytes);
    offset_ += bytes;
  }

  std::optional<double> fraction_read() const override {
    if (!size_) return std::nullopt;
    return offset_ >= *size_ ? 1 : static_cast<double>(offset_) / static_cast<double>(*size_);
  }

  std::optional<int> file() const override {
    return size_ ? std::optional(descriptor_) : std::nullopt;
  }

 private:
  std::string path_;
  const std::stop_token& stop_;
  int descriptor_;
  /// Of a regular file.
  std::optional<int64_t> size_;
  int64_t offset_ = 0;
};

class BytesInput final : public Input {
 public:
  explicit BytesInput(std::string bytes) : bytes_(std::move(bytes)) {}

  std::optional<size_t> read(std::span<char> into) override {
    if (given_ == bytes_.size()) return std::nullopt;
    const size_t size = bytes_.copy(into.data(), into.size(), given_);
    given_ += size;
    return size;
  }
  std::optional<double> fraction_read() const override { return std::nullopt; }

 private:
  std::string bytes_;
  size_t given_ = 0;
};

}  // namespace

void Input::skip(int64_t bytes) {
  std::string ignored(piece_bytes, '\0');
  while (bytes > 0) {
    const size_t size = wait({ignored.data(), std::min(piece_bytes, static_cast<size_t>(bytes))});
    if (size == 0) return;
    bytes -= static_cast<int64_t>(size);
  }
}

size_t Input::wait(std::span<char> into) {
  while (const std::optional<size_t> size = read(into)) {
    if (*size > 0) return *size;
  }
  return 0;
}

std::optional<size_t> Input::append_to(std::string& text, size_t most) {
  const size_t used = text.size();
  text.resize_and_overwrite(used + most,
                            [&](char* /*data*/, size_t /*room*/) { return used + most; });
  const std::optional<size_t> size = read(std::span(text).subspan(used));
  text.resize(used + size.value_or(0));
  return size;
}

void require_readable(const std::string& path) {
  if (path == "-") return;
  if (access(path.c_str(), R_OK) != 0) throw unreadable(path, errno);
  if (std::filesystem::is_directory(path)) throw unreadable(path, EISDIR);
}

InputPtr open_file(const std::string& path, const std::stop_token& stop) {
  return std::make_unique<FileInput>(
      path, stop, path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
}

InputPtr open_again(const Input& file, const std::string& path, const std::stop_token& stop) {
  return std::make_unique<FileInput>(path, stop,
                                     fcntl(file.file().value_or(-1), F_DUPFD_CLOEXEC, 0));
}

InputPtr open_bytes(std::string bytes) { return std::make_unique<BytesInput>(std::move(bytes)); }

bool Lookahead::see_more() {
  while (!ended_) {
    const std::optional<size_t> size =
        source_->append_to(seen_, std::max(piece_bytes, seen_.size()));
    if (size > 0U) return true;
    ended_ = !size;
  }
  return false;
}

bool Lookahead::starts_with(std::string_view prefix) {
  while (seen_.size() < prefix.size() && prefix.starts_with(seen_)) {
    if (!see_more()) break;
  }
  return seen_.starts_with(prefix);
}

std::optional<size_t> Lookahead::read(std::span<char> into) {
  if (given_ == seen_.size()) return ended_ ? std::nullopt : source_->read(into);
  const size_t size = seen_.copy(into.data(), into.size(), given_);
  given_ += size;
  return size;
}

void Lookahead::skip(int64_t bytes) {
  const size_t here = std::min(static_cast<size_t>(bytes), seen_.size() - given_);
  given_ += here;
  if (!ended_) source_->skip(bytes - static_cast<int64_t>(here));
}

std::optional<size_t> Converter::read(std::span<char> into) {
  if (given_ == piece_.size()) {
    if (ended_) return std::nullopt;
    stop_if_interrupted();
    piece_.clear();
    given_ = 0;
    ended_ = !produce(piece_);
  }
  const size_t size = piece_.copy(into.data(), into.size(), given_);
  given_ += size;
  return size;
}

Error bad_input(std::string code, const std::string& name, std::string_view problem,
                std::string next_step, int64_t line) {
  return Error({.code = std::move(code),
                .message = fmt::format("{} cannot be read: {}", name, problem),
                .next_step = std::move(next_step),
                .place = {name, static_cast<int>(std::min<int64_t>(line, INT32_MAX))}});
}

}  // namespace drumlin::feed
