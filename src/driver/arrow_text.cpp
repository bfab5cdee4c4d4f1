#include "driver/arrow_text.h"

#include <arrow-adbc/adbc.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

#include "driver/arrow_cells.h"
#include "driver/value_text.h"

namespace drumlin::driver {
namespace {

std::string hex(std::string_view data) {
  const std::span octets(reinterpret_cast<const uint8_t*>(data.data()), data.size());
  return fmt::format("\\x{:02x}", fmt::join(octets, ""));
}

int64_t ticks_per_second(char unit) {
  int64_t ticks = 1;
  for (size_t step = std::string_view("smun").find(unit); step > 0; --step) ticks *= 1000;
  return ticks;
}

// `format` is the type in the C data interface's notation.
std::string text_at(std::string_view format, const ArrowArray& array, int64_t at) {
  if (format == "u") return std::string(bytes_at(array, at));
  if (format == "U") return std::string(bytes_at<int64_t>(array, at));
  if (format == "z") return hex(bytes_at(array, at));
  if (format == "b") return truth_at(array, at) ? "true" : "false";
  if (format == "c") return fmt::to_string(value_at<int8_t>(array, at));
  if (format == "s") return fmt::to_string(value_at<int16_t>(array, at));
  if (format == "i") return fmt::to_string(value_at<int32_t>(array, at));
  if (format == "l") return fmt::to_string(value_at<int64_t>(array, at));
  if (format == "g") return fmt::to_string(value_at<double>(array, at));
  if (format == "tdD") return format_date(value_at<int32_t>(array, at));
  if (format.starts_with("d:") && !format.ends_with(",256")) {
    return format_decimal(value_at<__int128>(array, at),
                          std::stoul(std::string(format.substr(format.find(',') + 1))));
  }
  if (format.starts_with("tt")) {
    const int64_t unit = ticks_per_second(format[2]);
    return format_time(unit > 1000 ? value_at<int64_t>(array, at) : value_at<int32_t>(array, at),
                       unit);
  }
  if (format.starts_with("ts")) {
    return format_timestamp(value_at<int64_t>(array, at), ticks_per_second(format[2])) +
           (format.ends_with(':') ? "" : "+00");
  }
  throw failure(Failure::statement, "a result must be cast to text",
                fmt::format("it has the Arrow type '{}'", format));
}

}  // namespace

void append_as_text(const ArrowSchema& schema, const ArrowArray& batch, std::vector<Row>& rows) {
  for (int64_t row = 0; row < batch.length; ++row) {
    Row& cells = rows.emplace_back();
    for (int64_t column = 0; column < batch.n_children; ++column) {
      const ArrowArray& array = *batch.children[column];
      const int64_t at = batch.offset + row;
      cells.push_back(is_null(array, at) ? Cell()
                                         : text_at(schema.children[column]->format, array, at));
    }
  }
}

}  // namespace drumlin::driver
