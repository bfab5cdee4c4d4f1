#include "feed/files/parquet_footer.h"

#include <algorithm>
#include <utility>

#include "base/diagnostic.h"
#include "contract/bytes.h"

namespace drumlin::feed {
namespace {

using contract::Bytes;

// A Thrift value. Only the schema's are kept.
struct Node {
  std::string_view raw;
  int64_t number = 0;
  std::string_view text;
  std::vector<Node> items;
  int64_t id = 0;

  const Node& operator[](int64_t field) const {
    static const Node absent;
    const auto found = std::ranges::find(items, field, &Node::id);
    return found == items.end() ? absent : *found;
  }
  explicit operator bool() const { return id != 0; }
};

enum Wire : uint8_t { yes = 1, no, i8, i16, i32, i64, f64, binary, list, set, map, structure };

// The numbers of parquet.thrift.
constexpr int file_schema = 2;
constexpr int file_rows = 3;
constexpr int element_type = 1;
constexpr int element_length = 2;
constexpr int element_repetition = 3;
constexpr int element_name = 4;
constexpr int element_children = 5;
constexpr int element_scale = 7;
constexpr int element_precision = 8;
constexpr int element_logical = 10;
constexpr int logical_decimal = 5;
constexpr int logical_time = 7;
constexpr int logical_timestamp = 8;
constexpr int unit_nanoseconds = 3;
constexpr int type_int96 = 3;
constexpr int type_fixed_bytes = 7;

class Thrift {
 public:
  explicit Thrift(std::string_view bytes) : bytes_(bytes) {}

  Node read(uint8_t wire, int depth, bool keep) {
    constexpr int deepest = 32;
    if (depth > deepest) throw contract::bad_record("too deep");
    const std::string_view start = bytes_.rest();
    Node node;
    switch (wire) {
      case yes:
      case no: node.number = wire == yes ? 1 : 0; break;
      case i8: bytes_.take(1); break;
      case i16:
      case i32:
      case i64: node.number = bytes_.zigzag(); break;
      case f64: bytes_.take(sizeof(double)); break;
      case binary: node.text = bytes_.take(bytes_.varint()); break;
      case list:
      case set: read_items(node, depth, keep); break;
      case structure: read_fields(node, depth, keep); break;
      default: throw contract::bad_record("no such type");
    }
    node.raw = start.substr(0, start.size() - bytes_.rest().size());
    return node;
  }

 private:
  void read_items(Node& node, int depth, bool keep) {
    const uint8_t head = bytes_.byte();
    const uint8_t wire = std::max<uint8_t>(head & 15, i8);
    for (uint64_t left = head >> 4 == 15 ? bytes_.varint() : head >> 4; left > 0; --left) {
      Node item = read(wire, depth + 1, keep);
      if (keep) node.items.push_back(std::move(item));
    }
  }

  void read_fields(Node& node, int depth, bool keep) {
    int64_t id = 0;
    while (const uint8_t head = bytes_.byte()) {
      id = head >> 4 == 0 ? bytes_.zigzag() % INT16_MAX : id + (head >> 4);
      Node field = read(head & 15, depth + 1, depth == 0 ? id == file_schema : keep);
      field.id = id;
      if (keep) node.items.push_back(std::move(field));
    }
  }

  Bytes bytes_;
};

std::optional<Type> hidden_type(const Node& element) {
  constexpr int most_digits = 38;
  const Node& logical = element[element_logical];
  if (element[element_type].number == type_int96) return Type::timestamp(9, false);
  const Node& stamp = logical[logical_timestamp];
  if (stamp[1].number != 0 && stamp[2][unit_nanoseconds]) return Type::timestamp(9, true);
  if (logical[logical_time][2][unit_nanoseconds]) return Type{.kind = TypeKind::time, .scale = 9};
  const Node& decimal = logical[logical_decimal];
  const int64_t precision = (decimal ? decimal[2] : element[element_precision]).number;
  const int64_t scale = (decimal ? decimal[1] : element[element_scale]).number;
  if (precision <= most_digits) return std::nullopt;
  return Type::decimal(static_cast<int>(precision), static_cast<int>(scale));
}

// Each field is written with its id in full, which any may be.
std::string without_annotations(const Node& element) {
  std::string out;
  const auto put = [&](Wire wire, int id, std::string_view value) {
    out += {static_cast<char>(wire), static_cast<char>(2 * id)};
    out += value;
  };
  if (element[element_type].number == type_int96) {
    constexpr int int96_bytes = 12;
    put(i32, element_type, std::string(1, 2 * type_fixed_bytes));
    put(i32, element_length, std::string(1, 2 * int96_bytes));
  } else {
    put(i32, element_type, element[element_type].raw);
    if (element[element_length]) put(i32, element_length, element[element_length].raw);
  }
  put(i32, element_repetition, element[element_repetition].raw);
  put(binary, element_name, element[element_name].raw);
  return out + '\0';
}

}  // namespace

std::optional<ParquetFooter> read_parquet_footer(std::string_view bytes) {
  Node file;
  try {
    file = Thrift(bytes).read(structure, 0, true);
  } catch (const Error&) {
    return std::nullopt;
  }
  ParquetFooter footer{.rows = file[file_rows].number};
  const char* copied = bytes.data();
  // The elements are a tree, listed from its root down. These are the children yet to come.
  std::vector<int64_t> open;
  for (const Node& element : file[file_schema].items) {
    while (!open.empty() && open.back() == 0) open.pop_back();
    if (open.size() == 1) footer.columns.emplace_back(element[element_name].text);
    const bool is_leaf = !open.empty() && element[element_children].number == 0;
    if (!open.empty()) --open.back();
    open.push_back(element[element_children].number);
    if (!is_leaf || !footer.leaves.emplace_back(hidden_type(element))) continue;
    footer.plain.append(copied, element.raw.data());
    footer.plain += without_annotations(element);
    copied = element.raw.data() + element.raw.size();
  }
  footer.plain.append(copied, bytes.data() + bytes.size());
  return footer;
}

}  // namespace drumlin::feed
