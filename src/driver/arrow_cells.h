// The cells of an array of Arrow's C data interface. A row counts from the array's own offset.
#pragma once

#include <arrow-adbc/adbc.h>

#include <cstdint>
#include <cstring>
#include <string_view>

namespace drumlin::driver {

inline bool bit_at(const void* bits, int64_t at) {
  return (static_cast<const uint8_t*>(bits)[at / 8] >> (at % 8) & 1) != 0;
}

inline bool is_null(const ArrowArray& array, int64_t row) {
  return array.n_buffers == 0 ||
         (array.buffers[0] != nullptr && !bit_at(array.buffers[0], array.offset + row));
}

inline bool truth_at(const ArrowArray& array, int64_t row) {
  return bit_at(array.buffers[1], array.offset + row);
}

template <class Value>
Value value_at(const ArrowArray& array, int64_t row) {
  Value result;
  const char* const values = static_cast<const char*>(array.buffers[1]);
  std::memcpy(&result, values + ((array.offset + row) * sizeof(Value)), sizeof(Value));
  return result;
}

template <class Offset = int32_t>
std::string_view bytes_at(const ArrowArray& array, int64_t row) {
  const char* data = static_cast<const char*>(array.buffers[2]);
  return {data + value_at<Offset>(array, row), data + value_at<Offset>(array, row + 1)};
}

}  // namespace drumlin::driver
