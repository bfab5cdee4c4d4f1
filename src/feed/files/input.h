// Streams of bytes that read from one another: a file, what it expands to, the lines that it holds.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include "feed/chunk.h"

namespace drumlin::feed {

/// Thrown by a read once its token asks it to stop.
struct Stopped : std::exception {};

class Input {
 public:
  virtual ~Input() = default;

  /// Fills the front of the buffer and says how much. 0: a pipe has nothing yet, after a short
  /// wait. None at the end.
  virtual std::optional<size_t> read(std::span<char> into) = 0;
  /// Passes over that many bytes, or all that are left.
  virtual void skip(int64_t bytes);
  /// How much of the file is read, from 0 to 1. None for a pipe.
  virtual std::optional<double> fraction_read() const = 0;
  /// Sets what it knows of the lines read since the last call.
  virtual void describe(Chunk& /*chunk*/) {}
  /// The descriptor of a regular file that holds exactly these bytes, if there is one.
  virtual std::optional<int> file() const { return std::nullopt; }

  /// Waits for some bytes. 0 at the end.
  size_t wait(std::span<char> into);
  /// Reads up to `most` bytes on to the end of a text.
  std::optional<size_t> append_to(std::string& text, size_t most);
};

using InputPtr = std::unique_ptr<Input>;

/// Throws file.unreadable if open_file would.
void require_readable(const std::string& path);
/// "-" is standard input. `stop` must outlive the result, and may be changed between reads.
InputPtr open_file(const std::string& path, const std::stop_token& stop);
/// The same regular file from its start, whatever its path now names.
InputPtr open_again(const Input& file, const std::string& path, const std::stop_token& stop);
InputPtr open_bytes(std::string bytes);

/// Shows the start of an input, which can then still be read whole.
class Lookahead final : public Input {
 public:
  explicit Lookahead(InputPtr source) : source_(std::move(source)) {}

  std::string_view seen() const { return seen_; }
  /// Waits until it has seen more. False at the end.
  bool see_more();
  bool starts_with(std::string_view prefix);

  std::optional<size_t> read(std::span<char> into) override;
  void skip(int64_t bytes) override;
  std::optional<double> fraction_read() const override { return source_->fraction_read(); }
  std::optional<int> file() const override { return source_->file(); }

 private:
  InputPtr source_;
  std::string seen_;
  size_t given_ = 0;
  bool ended_ = false;
};

/// An input that makes its bytes from another's, a piece at a time.
class Converter : public Input {
 public:
  std::optional<size_t> read(std::span<char> into) final;
  std::optional<double> fraction_read() const override { return source_->fraction_read(); }

 protected:
  /// `name` is the file's, for messages.
  Converter(InputPtr source, std::string name)
      : source_(std::move(source)), name_(std::move(name)) {}

  /// Appends the next piece, which may be empty. False if it was the last.
  virtual bool produce(std::string& out) = 0;

  Input& source() { return *source_; }
  const std::string& name() const { return name_; }

 private:
  InputPtr source_;
  std::string name_;
  std::string piece_;
  size_t given_ = 0;
  bool ended_ = false;
};

/// "NAME cannot be read: PROBLEM", at a line if that is not 0.
Error bad_input(std::string code, const std::string& name, std::string_view problem,
                std::string next_step, int64_t line = 0);

}  // namespace drumlin::feed
