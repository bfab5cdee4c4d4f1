#include "feed/files/parquet.h"

#include <arrow-adbc/adbc.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/text.h"
#include "contract/json.h"
#include "feed/files/arrow_json.h"
#include "feed/files/duckdb_reader.h"
#include "feed/files/parquet_footer.h"

namespace drumlin::feed {
namespace {

constexpr std::string_view magic = "PAR1";
constexpr size_t parquet_piece_bytes = size_t{1} << 20;
constexpr uint32_t max_footer_bytes = uint32_t{256} << 20;

class Parquet final : public Converter {
 public:
  Parquet(InputPtr bytes, std::string name) : Converter(std::move(bytes), std::move(name)) {
    if (!source().file()) copy();
    const int64_t start = read_footer();
    if (std::ranges::any_of(footer_.leaves, &std::optional<Type>::has_value)) {
      if (!spool_) copy();
      const auto size = static_cast<uint32_t>(footer_.plain.size());
      spool_->cut_to(start);
      spool_->append(footer_.plain);
      spool_->append({reinterpret_cast<const char*>(&size), sizeof size});
      spool_->append(magic);
    }
    attempt([&] { start_reading(); });
  }

  void describe(Chunk& chunk) override { chunk.schema = schema_; }

  std::optional<double> fraction_read() const override {
    return footer_.rows == 0 ? 1 : static_cast<double>(rows_) / static_cast<double>(footer_.rows);
  }

 private:
  int descriptor() { return spool_ ? spool_->descriptor() : source().file().value_or(-1); }

  void copy() {
    spool_.emplace();
    std::string piece(parquet_piece_bytes, '\0');
    while (const size_t size = source().wait(piece)) spool_->append({piece.data(), size});
  }

  // Says where it starts.
  int64_t read_footer() {
    struct stat status{};
    fstat(descriptor(), &status);
    const auto before = [&](int64_t end, int64_t size) {
      std::string bytes(size <= end ? size : 0, '\0');
      const bool read = pread(descriptor(), bytes.data(), bytes.size(), end - size) == size;
      return read ? bytes : "";
    };
    uint32_t size = 0;
    const std::string tail = before(status.st_size, sizeof size + magic.size());
    if (!tail.ends_with(magic)) {
      throw fault("it is cut short, encrypted or not Parquet: it does not end with PAR1");
    }
    std::memcpy(&size, tail.data(), sizeof size);
    const int64_t end = status.st_size - std::ssize(tail);
    auto footer = size <= max_footer_bytes ? read_parquet_footer(before(end, size)) : std::nullopt;
    if (!footer) throw fault("its footer is damaged");
    footer_ = std::move(*footer);
    return end - size;
  }

  void start_reading() {
    cursor_ = std::make_unique<driver::Adbc::Cursor>(
        duckdb_, fmt::format("FROM read_parquet({})", path_literal(descriptor())));
    const ArrowSchema& schema = cursor_->schema();
    std::span<const std::optional<Type>> hidden = footer_.leaves;
    Declared declared;
    for (int64_t at = 0; at < std::min(schema.n_children, std::ssize(footer_.columns)); ++at) {
      const std::string& column = footer_.columns[at];
      if (!contract::is_utf8(column)) throw contract::bad_record("a column's name is not UTF-8");
      keys_.push_back(contract::json_string(column) + ':');
      declared.fields.push_back(
          {column, columns_.emplace_back(*schema.children[at], hidden).type()});
    }
    if (!hidden.empty())
      throw contract::bad_record("a column's type is not one that Drumlin reads");
    schema_ = std::make_shared<const Declared>(std::move(declared));
  }

  bool produce(std::string& out) override {
    attempt([&] {
      while (out.size() < parquet_piece_bytes) {
        if (batch_ == nullptr || row_ == batch_->length) {
          row_ = 0;
          batch_ = cursor_->next();
          if (batch_ == nullptr) return;
        } else {
          append_row(out);
        }
      }
    });
    // A stream that fails can look like one that has ended.
    if (batch_ == nullptr && rows_ != footer_.rows) {
      throw fault(fmt::format("it is damaged: it should have {}, and gave {}",
                              counted(footer_.rows, "row"), rows_));
    }
    return batch_ != nullptr;
  }

  void append_row(std::string& out) {
    contract::JsonWriter json(out);
    json.open('{');
    for (size_t at = 0; at < columns_.size(); ++at) {
      json.raw(keys_[at]);
      columns_[at].write(*batch_->children[at], row_, json);
      json.next();
    }
    json.close('}');
    out += '\n';
    ++row_;
    ++rows_;
  }

  template <class Work>
  void attempt(const Work& work) {
    try {
      work();
    } catch (const Error& error) {
      if (error.code() == "command.interrupted") throw;
      const std::string_view message = error.what();
      throw fault(replace_all(message.substr(0, message.find('\n')),
                              fmt::format("/dev/fd/{}", descriptor()), name()));
    }
  }

  Error fault(std::string_view problem) const {
    return bad_input("feed.bad-parquet", name(), problem, "fetch or make it again");
  }

  std::optional<Spool> spool_;
  ParquetFooter footer_;
  driver::Adbc duckdb_ = open_duckdb_reader();
  std::unique_ptr<driver::Adbc::Cursor> cursor_;
  std::vector<std::string> keys_;
  std::vector<ArrowColumn> columns_;
  DeclaredPtr schema_;
  const ArrowArray* batch_ = nullptr;
  int64_t row_ = 0;
  int64_t rows_ = 0;
};

}  // namespace

InputPtr open_parquet(InputPtr bytes, const std::string& name) {
  return std::make_unique<Parquet>(std::move(bytes), name);
}

}  // namespace drumlin::feed
