// The columns that DuckDB reads from Parquet, as declared types and exact JSON.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "contract/json_writer.h"
#include "schema/type.h"

struct ArrowArray;
struct ArrowSchema;

namespace drumlin::feed {

class ArrowColumn {
 public:
  /// Takes the types of its own leaves off the front of `hidden` (ParquetFooter::leaves). Throws
  /// contract.bad-record for a type that it cannot write.
  ArrowColumn(const ArrowSchema& schema, std::span<const std::optional<Type>>& hidden);

  const Type& type() const { return type_; }
  /// As contract::Schema::decode would write it.
  void write(const ArrowArray& array, int64_t row, contract::JsonWriter& json) const;

 private:
  enum class Form { plain, stored_bytes, list, map, structure, interval };

  void write_scalar(const ArrowArray& array, int64_t row, contract::JsonWriter& json) const;
  void write_stored(std::string_view bytes, contract::JsonWriter& json) const;
  void write_items(const ArrowArray& array, int64_t row, contract::JsonWriter& json) const;

  Type type_;
  Form form_ = Form::plain;
  /// As it is written before its value, in a structure.
  std::string key_;
  std::vector<ArrowColumn> children_;
};

}  // namespace drumlin::feed
