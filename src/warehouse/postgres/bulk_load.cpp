// COPY's binary format: a count of fields per row, and a length before each, all big-endian.
#include "warehouse/postgres/bulk_load.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <map>

#include "base/text.h"
#include "batch/batch.h"
#include "batch/nested.h"
#include "warehouse/uuid_bytes.h"

namespace drumlin {
namespace {

constexpr int64_t milliseconds_per_day = 86'400'000;
// Postgres counts from the year 2000.
constexpr int64_t epoch_days = 10'957;

// The numbers of pg_type, for the types that an array's elements can have.
int32_t oid_of(const Type& type) {
  switch (type.kind) {
    case TypeKind::boolean: return 16;
    case TypeKind::integer: return type.bits == 16 ? 21 : type.bits == 32 ? 23 : 20;
    case TypeKind::floating: return type.bits == 32 ? 700 : 701;
    case TypeKind::decimal: return 1700;
    case TypeKind::date: return 1082;
    case TypeKind::timestamp: return type.zoned ? 1184 : 1114;
    case TypeKind::uuid: return 2950;
    default: break;
  }
  if (type.padded || type.spelling == "bpchar") return 1042;
  if (type.spelling == "name") return 19;
  return type.length || type.spelling.contains("var") ? 1043 : 25;
}

class CopyData {
 public:
  explicit CopyData(const Batch& batch) : batch_(batch) {
    for (const BatchColumn& column : batch.columns()) {
      if (can_unfold(column.type())) arrays_.emplace(&column, unfold(column));
    }
  }

  std::string_view next_piece() {
    using namespace std::string_view_literals;
    constexpr size_t piece_bytes = size_t{32} << 10;
    out_.clear();
    if (row_ > batch_.rows()) return {};
    if (row_ == 0) out_.append("PGCOPY\n\xFF\r\n\0\0\0\0\0\0\0\0\0"sv);
    for (; row_ < batch_.rows() && out_.size() < piece_bytes; ++row_) {
      put(static_cast<int16_t>(batch_.columns().size()));
      for (const BatchColumn& column : batch_.columns()) put_cell(column, row_);
    }
    if (row_ == batch_.rows()) {
      put(int16_t{-1});
      ++row_;
    }
    return {out_.data(), out_.size()};
  }

 private:
  void put_bytes(const void* bytes, size_t size) {
    out_.resize(out_.size() + size);
    std::memcpy(out_.end() - size, bytes, size);
  }

  void put(std::integral auto value) {
    value = std::byteswap(value);
    put_bytes(&value, sizeof value);
  }

  void put_field(std::integral auto value) {
    put(int32_t{sizeof value});
    put(value);
  }

  void put_cell(const BatchColumn& column, size_t row) {
    if (column.is_null(row)) return put(int32_t{-1});
    const Type& type = column.type();
    if (type.kind == TypeKind::array) return put_array(arrays_.at(&column), row);
    switch (column.layout()) {
      case Layout::boolean: return put_field(static_cast<int8_t>(column.boolean(row)));
      case Layout::integer:
        if (type.bits == 16) return put_field(static_cast<int16_t>(column.integer(row)));
        if (type.bits == 32) return put_field(static_cast<int32_t>(column.integer(row)));
        return put_field(column.integer(row));
      case Layout::decimal: return put_decimal(column.decimal(row), type.scale);
      case Layout::floating:
        if (type.bits == 64) return put_field(std::bit_cast<int64_t>(column.floating(row)));
        return put_field(std::bit_cast<int32_t>(static_cast<float>(column.floating(row))));
      case Layout::date:
        return put_field(
            static_cast<int32_t>((column.integer(row) / milliseconds_per_day) - epoch_days));
      case Layout::time: return put_field(column.integer(row));
      case Layout::timestamp:
        return put_field(column.integer(row) - (epoch_days * milliseconds_per_day * 1000));
      case Layout::text: return put_text(type, column.text(row));
    }
  }

  // One dimension, a flag that nothing reads, the elements' type, their number and first index.
  void put_array(const Unfolded& arrays, size_t row) {
    const BatchColumn& elements = arrays.members.front();
    const int32_t end = arrays.offsets[row + 1];
    const size_t start = out_.size();
    for (const int32_t word : {0, 1, 0, oid_of(elements.type()), end - arrays.offsets[row], 1})
      put(word);
    for (int32_t at = arrays.offsets[row]; at < end; ++at) put_cell(elements, at);
    const auto size = std::byteswap(static_cast<int32_t>(out_.size() - start - sizeof(int32_t)));
    std::memcpy(out_.data() + start, &size, sizeof size);
  }

  void put_text(const Type& type, std::string_view text) {
    if (type.kind == TypeKind::decimal) return put_decimal(text);
    if (type.kind == TypeKind::uuid) {
      put(int32_t{16});
      for (const uint64_t half : uuid_halves(text)) put(half);
      return;
    }
    const bool versioned = type.kind == TypeKind::json && type.spelling == "jsonb";
    put(static_cast<int32_t>(text.size() + (versioned ? 1 : 0)));
    if (versioned) put(int8_t{1});
    put_bytes(text.data(), text.size());
  }

  void put_decimal(Int128 units, int scale) {
    const Int128 size = units < 0 ? -units : units;
    std::array<char, 40> digits{};
    const auto written =
        size >> 64 == 0
            ? std::to_chars(digits.begin(), digits.end(), static_cast<uint64_t>(size)).ptr
            : fmt::format_to(digits.begin(), "{}", size);
    put_numeric(units < 0, {digits.begin(), written}, scale);
  }

  void put_decimal(std::string_view plain) {
    const size_t point = plain.find('.');
    put_numeric(plain.starts_with('-'), replace_all(replace_all(plain, "-", ""), ".", ""),
                point == std::string_view::npos ? 0 : static_cast<int>(plain.size() - point - 1));
  }

  // Groups of four digits, counted outwards from the point. The server drops zeros at either end.
  void put_numeric(bool negative, std::string_view digits, int scale) {
    const int whole = static_cast<int>(digits.size()) - scale;
    const int whole_groups = (std::max(whole, 0) + 3) / 4;
    const int groups = whole_groups + ((scale + 3) / 4);
    put(int32_t{8 + (2 * groups)});
    for (const int word : {groups, whole_groups - 1, negative ? 0x4000 : 0, scale}) {
      put(static_cast<int16_t>(word));
    }
    for (int group = 0, at = whole - (4 * whole_groups); group < groups; ++group) {
      int value = 0;
      for (const int end = at + 4; at < end; ++at) {
        value = (value * 10) + (at >= 0 && at < std::ssize(digits) ? digits[at] - '0' : 0);
      }
      put(static_cast<int16_t>(value));
    }
  }

  const Batch& batch_;
  std::map<const BatchColumn*, Unfolded> arrays_;
  size_t row_ = 0;
  fmt::memory_buffer out_;
};

}  // namespace

void bulk_load(driver::Postgres& connection, const Dialect& dialect, const TableName& table,
               const Batch& batch) {
  CopyData data(batch);
  connection.copy_in(fmt::format("COPY {} ({}) FROM STDIN (FORMAT binary)", dialect.quote(table),
                                 dialect.quote_list(batch.column_names())),
                     [&] { return data.next_piece(); });
}

}  // namespace drumlin
