#include "feed/files/arrow_json.h"

#include <arrow-adbc/adbc.h>
#include <fmt/format.h>

#include <cstring>

#include "contract/json.h"
#include "driver/arrow_cells.h"

namespace drumlin::feed {
namespace {

using driver::bytes_at;
using driver::value_at;

// `format` is the type in the C data interface's notation.
Type scalar_type(std::string_view format) {
  if (const size_t at = std::string_view("cCsSiIlL").find(format); at != std::string_view::npos) {
    return Type::integer(8 << (at / 2), at % 2 == 1);
  }
  if (format == "b") return Type::boolean();
  if (format == "f" || format == "g") return Type::floating(format == "f" ? 32 : 64);
  if (format == "u") return Type::text();
  if (format == "z") return Type::of(TypeKind::binary);
  if (format == "n") return Type::of(TypeKind::null);
  if (format == "tdD") return Type::of(TypeKind::date);
  if (format == "ttu") return {.kind = TypeKind::time, .scale = 6};
  if (format.starts_with("ts")) {
    return Type::timestamp(3 * static_cast<int>(std::string_view("smun").find(format[2])),
                           !format.ends_with(':'));
  }
  if (format.starts_with("d:")) {
    return Type::decimal(std::stoi(std::string(format.substr(2))),
                         std::stoi(std::string(format.substr(format.find(',') + 1))));
  }
  throw contract::bad_record(fmt::format("a column has the Arrow type '{}'", format));
}

template <class Signed>
void write_integer(const ArrowArray& array, int64_t row, bool is_unsigned,
                   contract::JsonWriter& json) {
  if (is_unsigned) return json.natural(value_at<std::make_unsigned_t<Signed>>(array, row));
  json.integer(value_at<Signed>(array, row));
}

struct Interval {
  int32_t months;
  int32_t days;
  int64_t nanoseconds;
};

}  // namespace

ArrowColumn::ArrowColumn(const ArrowSchema& schema, std::span<const std::optional<Type>>& hidden)
    : type_(Type::json()),
      key_(contract::json_string(schema.name != nullptr ? schema.name : "") + ':') {
  const std::string_view format = schema.format;
  if (format == "+s" || format == "+l" || format == "+m") {
    form_ = format == "+s" ? Form::structure : format == "+l" ? Form::list : Form::map;
    for (int64_t at = 0; at < schema.n_children; ++at) {
      children_.emplace_back(*schema.children[at], hidden);
    }
    // JSON's keys are text, so any other map is a list of its keys and values.
    if (form_ == Form::map && children_[0].children_[0].type_.kind != TypeKind::text) {
      form_ = Form::list;
    }
    return;
  }
  if (hidden.empty() || schema.dictionary != nullptr) {
    throw contract::bad_record("a column's type is not one that Drumlin reads");
  }
  if (hidden.front()) {
    type_ = *hidden.front();
    form_ = format == "z" ? Form::stored_bytes : Form::plain;
    if (format != "z" && (format != "l" || type_.is_number())) {
      throw contract::bad_record("a column is not stored as its type requires");
    }
  } else if (format == "tin") {
    form_ = Form::interval;
  } else {
    type_ = scalar_type(format);
  }
  hidden = hidden.subspan(1);
}

void ArrowColumn::write(const ArrowArray& array, int64_t row, contract::JsonWriter& json) const {
  if (driver::is_null(array, row)) return json.raw("null");
  switch (form_) {
    case Form::plain: return write_scalar(array, row, json);
    case Form::stored_bytes: return write_stored(bytes_at(array, row), json);
    case Form::list:
    case Form::map: return write_items(array, row, json);
    case Form::interval: {
      const auto [months, days, nanoseconds] = value_at<Interval>(array, row);
      return json.raw(fmt::format(R"({{"months":{},"days":{},"milliseconds":{}}})", months, days,
                                  nanoseconds / 1'000'000));
    }
    case Form::structure:
      json.open('{');
      for (size_t at = 0; at < children_.size(); ++at) {
        json.raw(children_[at].key_);
        children_[at].write(*array.children[at], array.offset + row, json);
        json.next();
      }
      json.close('}');
  }
}

void ArrowColumn::write_items(const ArrowArray& array, int64_t row,
                              contract::JsonWriter& json) const {
  const ArrowColumn& item = children_.front();
  const ArrowArray& items = *array.children[0];
  json.open(form_ == Form::map ? '{' : '[');
  for (int64_t at = value_at<int32_t>(array, row); at < value_at<int32_t>(array, row + 1); ++at) {
    if (form_ == Form::map) {
      item.children_[0].write(*items.children[0], items.offset + at, json);
      json.raw(':');
      item.children_[1].write(*items.children[1], items.offset + at, json);
    } else {
      item.write(items, at, json);
    }
    json.next();
  }
  json.close(form_ == Form::map ? '}' : ']');
}

// A date or time that has no ISO 8601 text stays the number that it was.
void ArrowColumn::write_scalar(const ArrowArray& array, int64_t row,
                               contract::JsonWriter& json) const {
  switch (type_.kind) {
    case TypeKind::boolean: return json.boolean(driver::truth_at(array, row));
    case TypeKind::integer:
      if (type_.bits == 8) return write_integer<int8_t>(array, row, type_.is_unsigned, json);
      if (type_.bits == 16) return write_integer<int16_t>(array, row, type_.is_unsigned, json);
      if (type_.bits == 32) return write_integer<int32_t>(array, row, type_.is_unsigned, json);
      return write_integer<int64_t>(array, row, type_.is_unsigned, json);
    case TypeKind::floating:
      if (type_.bits == 32) return json.floating(value_at<float>(array, row));
      return json.floating(value_at<double>(array, row));
    case TypeKind::decimal: return json.decimal(value_at<__int128>(array, row), type_.scale);
    case TypeKind::text: return json.text(bytes_at(array, row));
    case TypeKind::binary: return json.base64(bytes_at(array, row));
    case TypeKind::date:
      if (const auto days = value_at<int32_t>(array, row); !json.date(days)) json.integer(days);
      return;
    default: break;
  }
  const auto ticks = value_at<int64_t>(array, row);
  const bool written = type_.kind == TypeKind::time
                           ? json.time(ticks, type_.scale)
                           : json.timestamp(ticks, type_.scale, type_.zoned);
  if (!written) json.integer(ticks);
}

void ArrowColumn::write_stored(std::string_view bytes, contract::JsonWriter& json) const {
  if (type_.kind == TypeKind::decimal) return json.decimal(bytes, type_.scale);
  // INT96: the nanoseconds of the day, then the Julian day.
  constexpr int64_t julian_1970 = 2'440'588;
  constexpr int64_t second = 1'000'000'000;
  int64_t nanoseconds = 0;
  int32_t day = 0;
  if (bytes.size() != sizeof nanoseconds + sizeof day) return json.base64(bytes);
  std::memcpy(&nanoseconds, bytes.data(), sizeof nanoseconds);
  std::memcpy(&day, bytes.data() + sizeof nanoseconds, sizeof day);
  // Some writers count back from the next midnight.
  const int64_t fraction = ((nanoseconds % second) + second) % second;
  const int64_t seconds =
      ((day - julian_1970) * 86'400) + (nanoseconds / second) - (nanoseconds % second < 0 ? 1 : 0);
  if (!json.timestamp(seconds, fraction, type_.scale, false)) json.base64(bytes);
}

}  // namespace drumlin::feed
