#include "feed/files/decoding.h"

#include <fmt/format.h>
#include <iconv.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/text.h"

namespace drumlin::feed {
namespace {

using namespace std::string_view_literals;

constexpr size_t decoded_piece_bytes = size_t{256} << 10;

// The loop that all codecs share.
class Codec : public Converter {
 protected:
  using Converter::Converter;

  /// Takes bytes off `in`, and says how many it wrote.
  virtual size_t step(std::string_view& in, std::span<char> out) = 0;
  /// Called at the end, with the bytes that no step would take.
  virtual void finish(std::string_view rest) = 0;

  size_t bytes_read() const { return read_; }
  size_t bytes_written() const { return written_; }

 private:
  bool produce(std::string& out) final {
    std::string_view rest = std::string_view(in_).substr(taken_);
    const size_t offered = rest.size();
    out.resize(decoded_piece_bytes);
    out.resize(step(rest, out));
    taken_ += offered - rest.size();
    read_ += offered - rest.size();
    written_ += out.size();
    if (!out.empty() || rest.size() < offered) return true;
    in_.erase(0, std::exchange(taken_, 0));
    if (source().append_to(in_, decoded_piece_bytes)) return true;
    finish(in_);
    return false;
  }

  std::string in_;
  size_t taken_ = 0;
  size_t read_ = 0;
  size_t written_ = 0;
};

class Archive : public Codec {
 protected:
  using Codec::Codec;

  /// As `step`. It says, too, whether it is now between two members.
  virtual std::pair<size_t, bool> expand(std::string_view& in, std::span<char> out) = 0;

  bool between_members() const { return between_; }
  Error bad_archive(std::string_view problem, std::string fix = "fetch or make it again") const {
    return bad_input("feed.bad-archive", name(), problem, std::move(fix));
  }

 private:
  size_t step(std::string_view& in, std::span<char> out) final {
    if (bytes_written() > free_expansion_bytes + (bytes_read() * max_expansion)) {
      throw bad_archive(fmt::format("it expands to more than {} times its size", max_expansion),
                        "if that is right, decompress it first");
    }
    if (in.empty() && between_) return 0;
    const auto [written, between] = expand(in, out);
    between_ = between;
    return written;
  }

  void finish(std::string_view /*rest*/) final {
    if (!between_) throw bad_archive("its compressed data is cut short");
  }

  bool between_ = true;
};

class Gzip final : public Archive {
 public:
  Gzip(InputPtr source, std::string name) : Archive(std::move(source), std::move(name)) {
    constexpr int gzip_only = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_only) != Z_OK) throw std::bad_alloc();
  }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip() override { inflateEnd(&stream_); }

 private:
  std::pair<size_t, bool> expand(std::string_view& in, std::span<char> out) override {
    if (between_members()) {
      // Tape and block devices pad a member with zeros.
      in.remove_prefix(std::min(in.find_first_not_of('\0'), in.size()));
      if (in.empty()) return {0, true};
      inflateReset(&stream_);
    }
    stream_.next_in = reinterpret_cast<const Bytef*>(in.data());
    stream_.avail_in = static_cast<uInt>(in.size());
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      throw bad_archive(fmt::format("its gzip data is damaged ({})",
                                    stream_.msg != nullptr ? stream_.msg : zError(status)));
    }
    in.remove_prefix(in.size() - stream_.avail_in);
    return {out.size() - stream_.avail_out, status == Z_STREAM_END};
  }

  z_stream stream_{};
};

class Zstd final : public Archive {
 public:
  Zstd(InputPtr source, std::string name) : Archive(std::move(source), std::move(name)) {}

 private:
  std::pair<size_t, bool> expand(std::string_view& in, std::span<char> out) override {
    // The library counts calls that get nowhere, and fails after a few: a slow pipe makes many.
    if (in.empty() && !filled_) return {0, false};
    ZSTD_inBuffer input{in.data(), in.size(), 0};
    ZSTD_outBuffer output{out.data(), out.size(), 0};
    const size_t wanted = ZSTD_decompressStream(context_.get(), &output, &input);
    if (ZSTD_isError(wanted) != 0) {
      throw bad_archive(fmt::format("its zstd data is damaged or needs a window over 128 MiB ({})",
                                    ZSTD_getErrorName(wanted)));
    }
    in.remove_prefix(input.pos);
    filled_ = output.pos == output.size;
    return {output.pos, wanted == 0};
  }

  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool filled_ = false;
};

class Transcoder final : public Codec {
 public:
  Transcoder(InputPtr source, std::string name, std::string encoding)
      : Codec(std::move(source), std::move(name)),
        encoding_(std::move(encoding)),
        handle_(iconv_open("UTF-8", encoding_.c_str())) {
    if (reinterpret_cast<intptr_t>(handle_) == -1) {
      throw Error("usage.bad-format-option", fmt::format("there is no encoding '{}'", encoding_),
                  "use a name that `iconv -l` lists, such as windows-1252");
    }
  }
  Transcoder(const Transcoder&) = delete;
  Transcoder& operator=(const Transcoder&) = delete;
  ~Transcoder() override { iconv_close(handle_); }

 private:
  size_t step(std::string_view& in, std::span<char> out) override {
    char* from = const_cast<char*>(in.data());  // iconv does not write there.
    char* to = out.data();
    size_t left = in.size();
    size_t room = out.size();
    if (iconv(handle_, &from, &left, &to, &room) == SIZE_MAX && errno == EILSEQ) {
      throw not_encoded(bytes_read() + in.size() - left);
    }
    in.remove_prefix(in.size() - left);
    return out.size() - room;
  }

  void finish(std::string_view rest) override {
    if (!rest.empty()) throw not_encoded(bytes_read());
  }

  Error not_encoded(size_t at) const {
    return bad_input("feed.bad-encoding", name(),
                     fmt::format("after {}, it is not {}",
                                 counted(static_cast<long long>(at), "byte"), encoding_),
                     "name its encoding with --encoding, or save it as UTF-8");
  }

  std::string encoding_;
  iconv_t handle_;
};

bool is_gzip(Lookahead& bytes) { return bytes.starts_with("\x1F\x8B"); }

// pzstd starts with a frame that is to be skipped.
bool is_zstd(Lookahead& bytes) {
  return bytes.starts_with("\x28\xB5\x2F\xFD") || bytes.starts_with("\x50\x2A\x4D\x18");
}

template <class Stage, class... Arguments>
std::unique_ptr<Lookahead> through(std::unique_ptr<Lookahead> bytes,
                                   const Arguments&... arguments) {
  return std::make_unique<Lookahead>(std::make_unique<Stage>(std::move(bytes), arguments...));
}

}  // namespace

bool is_compressed(Lookahead& bytes) { return is_gzip(bytes) || is_zstd(bytes); }

std::unique_ptr<Lookahead> decompressed(std::unique_ptr<Lookahead> bytes, const std::string& name) {
  if (is_gzip(*bytes)) return through<Gzip>(std::move(bytes), name);
  if (is_zstd(*bytes)) return through<Zstd>(std::move(bytes), name);
  return bytes;
}

std::unique_ptr<Lookahead> in_utf8(std::unique_ptr<Lookahead> bytes, const std::string& name,
                                   std::string encoding) {
  if (bytes->starts_with("\xFF\xFE") || bytes->starts_with("\xFE\xFF")) encoding = "UTF-16";
  if (bytes->starts_with("\xFF\xFE\0\0"sv) || bytes->starts_with("\0\0\xFE\xFF"sv)) {
    encoding = "UTF-32";
  }
  if (encoding.empty() || equal_ignoring_case(replace_all(encoding, "-", ""), "utf8") ||
      bytes->starts_with(byte_order_mark)) {
    return bytes;
  }
  return through<Transcoder>(std::move(bytes), name, encoding);
}

}  // namespace drumlin::feed
