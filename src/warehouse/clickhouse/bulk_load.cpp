// The Native format: one block, so that the insert is atomic within a partition. Each column has
// its exact type, since the server's conversions wrap and round in silence.
#include "warehouse/clickhouse/bulk_load.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "batch/batch.h"
#include "batch/moment.h"
#include "batch/nested.h"
#include "dialect/types.h"
#include "warehouse/uuid_bytes.h"

namespace drumlin {
namespace {

// A label is sent as text for the server to look up, and so is a NULL of a type with no layout.
bool needs_conversion(const BatchColumn& column) {
  const Type& type = column.type();
  if (can_unfold(type)) return false;
  return (column.layout() == Layout::text && type.kind != TypeKind::text && !type.is_number() &&
          type.kind != TypeKind::uuid && type.kind != TypeKind::json) ||
         type.spelling.starts_with("SimpleAggregateFunction");
}

// The server builds the dictionaries.
Type without_dictionaries(Type type) {
  type.low_cardinality = false;
  for (Field& field : type.fields) field.type = without_dictionaries(std::move(field.type));
  return type;
}

size_t number_bytes(const Type& type) {
  if (type.kind != TypeKind::decimal) return type.bits / 8;
  return type.precision <= 9 ? 4 : type.precision <= 18 ? 8 : type.precision <= 38 ? 16 : 32;
}

// Plain digits times 10^scale, in two's complement.
std::array<uint32_t, 8> wide_integer(std::string_view plain, int scale) {
  std::array<uint32_t, 8> limbs{};
  const auto multiply_add = [&](uint64_t factor, uint64_t carry) {
    for (uint32_t& limb : limbs) {
      carry += limb * factor;
      limb = static_cast<uint32_t>(carry);
      carry >>= 32;
    }
  };
  bool after_point = false;
  for (const char c : plain) {
    if (c >= '0') multiply_add(10, c - '0');
    if (after_point) --scale;
    after_point |= c == '.';
  }
  for (; scale > 0; --scale) multiply_add(10, 0);
  if (plain.starts_with('-')) {
    for (uint32_t& limb : limbs) limb = ~limb;
    multiply_add(1, 1);
  }
  return limbs;
}

char* write_length(char* at, size_t length) {
  for (; length >= 0x80; length >>= 7) *at++ = static_cast<char>(length | 0x80);
  *at = static_cast<char>(length);
  return at + 1;
}

class NativeData {
 public:
  NativeData(const Batch& batch, const Types& types) : batch_(batch), types_(types) {}

  /// A column at a time.
  std::string_view next_piece() {
    out_.clear();
    if (column_ == 0) {
      put_length(batch_.columns().size());
      put_length(batch_.rows());
    }
    if (column_ < batch_.columns().size()) put_column(batch_.columns()[column_++]);
    return {out_.data(), out_.size()};
  }

 private:
  static constexpr size_t longest_length = 5;

  char* extend(size_t bytes) {
    out_.resize(out_.size() + bytes);
    return out_.end() - bytes;
  }

  void cut_at(const char* end) { out_.resize(end - out_.data()); }
  void put_length(size_t length) { cut_at(write_length(extend(longest_length), length)); }

  void put_string(std::string_view text) {
    put_length(text.size());
    out_.append(text);
  }

  /// The lowest `width` bytes of each row's value.
  void put_each(size_t width, const auto& value_of) {
    char* at = extend((rows_ * width) + sizeof value_of(0));
    for (size_t row = 0; row < rows_; ++row, at += width) {
      const auto value = value_of(row);
      std::memcpy(at, &value, sizeof value);
    }
    cut_at(at);
  }

  void put_column(const BatchColumn& column) {
    Type sent = without_dictionaries(column.type());
    if (needs_conversion(column)) sent.spelling.clear();
    if (needs_conversion(column) && column.layout() == Layout::text) sent = Type::text();
    put_string(column.name());
    put_string(types_.name(sent, column.nullable()));
    put_values(column, sent);
  }

  void put_members(const BatchColumn& column, const Type& sent) {
    const Unfolded unfolded = unfold(column);
    if (sent.kind != TypeKind::structure) {
      put_each(8, [&](size_t row) { return int64_t{unfolded.offsets[row + 1]}; });
    }
    for (size_t at = 0; at < sent.fields.size(); ++at) {
      put_values(unfolded.members[at], sent.fields[at].type);
    }
  }

  void put_values(const BatchColumn& column, const Type& sent) {
    rows_ = column.rows();
    if (types_.name(sent, column.nullable()).starts_with("Nullable("))
      put_each(1, [&](size_t row) { return column.is_null(row); });

    const auto put_ticks = [&](size_t width, int64_t divisor, int64_t factor = 1) {
      put_each(width, [&](size_t row) { return column.integer(row) / divisor * factor; });
    };
    switch (column.layout()) {
      case Layout::boolean: return put_each(1, [&](size_t row) { return column.boolean(row); });
      case Layout::integer:
        return put_each(number_bytes(sent), [&](size_t row) { return column.integer(row); });
      case Layout::decimal:
        return put_each(number_bytes(sent), [&](size_t row) { return column.decimal(row); });
      case Layout::floating:
        if (sent.bits == 64) return out_.append(column.bytes());
        return put_each(number_bytes(sent),
                        [&](size_t row) { return static_cast<float>(column.floating(row)); });
      case Layout::date: return put_ticks(sent.bits / 8, 86'400'000);
      case Layout::time:
        return put_ticks(sent.spelling == "Time" ? 4 : 8, ticks_per_unit(6, sent.scale),
                         ticks_per_unit(sent.scale, 6));
      case Layout::timestamp:
        return put_ticks(sent.bits == 32 ? 4 : 8,
                         ticks_per_unit(sent.scale > 6 ? 9 : 6, sent.scale));
      case Layout::text:
        return sent.is_nested() ? put_members(column, sent) : put_texts(column, sent);
    }
  }

  void put_texts(const BatchColumn& column, const Type& sent) {
    if (sent.is_number()) {
      return put_each(number_bytes(sent),
                      [&](size_t row) { return wide_integer(column.text(row), sent.scale); });
    }
    if (sent.kind == TypeKind::uuid) {
      return put_each(16, [&](size_t row) { return uuid_halves(column.text(row)); });
    }
    if (sent.padded && sent.length) {
      for (size_t row = 0; row < rows_; ++row) {
        char* const at = extend(*sent.length);
        std::fill(std::ranges::copy(column.text(row), at).out, out_.end(), '\0');
      }
    } else if (column.type().kind == TypeKind::enumeration) {
      // An enumeration's default is its first label.
      for (size_t row = 0; row < rows_; ++row) {
        put_string(column.is_null(row) ? column.type().fields.front().name : column.text(row));
      }
    } else {
      char* at = extend(column.bytes().size() + (rows_ * longest_length));
      for (size_t row = 0; row < rows_; ++row) {
        const std::string_view text = column.text(row);
        at = std::ranges::copy(text, write_length(at, text.size())).out;
      }
      cut_at(at);
    }
  }

  const Batch& batch_;
  const Types& types_;
  size_t column_ = 0;
  /// Of the column, or the member, that is being written.
  size_t rows_ = 0;
  fmt::memory_buffer out_;
};

}  // namespace

void bulk_load(driver::ClickHouse& connection, const Dialect& dialect, const TableName& table,
               const Batch& batch) {
  const bool converts = std::ranges::any_of(batch.columns(), needs_conversion);
  driver::ClickHouse::Settings settings{
      {"input_format_native_allow_types_conversion", converts ? "1" : "0"}};
  if (!batch.label().empty()) settings["log_comment"] = batch.label();
  NativeData data(batch, dialect.types());
  connection.insert(
      fmt::format("INSERT INTO {} ({}) FORMAT Native", dialect.quote(table),
                  dialect.quote_list(batch.column_names())),
      [&] { return data.next_piece(); }, settings);
}

}  // namespace drumlin
