#include "batch/arrow.h"

#include <arrow-adbc/adbc.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "batch/nested.h"

namespace drumlin {
namespace {

std::string format_of(const BatchColumn& column) {
  constexpr int unsigned_digits = 20;
  const Type& type = column.type();
  switch (column.layout()) {
    case Layout::boolean: return "b";
    case Layout::integer: return "l";
    case Layout::decimal:
      return fmt::format("d:{},{}", type.precision.value_or(unsigned_digits), type.scale);
    case Layout::floating: return "g";
    case Layout::date: return "tdm";
    case Layout::time: return "ttu";
    case Layout::timestamp:
      return fmt::format("ts{}:{}", type.scale > 6 ? 'n' : 'u', type.zoned ? "UTC" : "");
    case Layout::text: return type.kind == TypeKind::binary ? "z" : "u";
  }
  std::unreachable();
}

// What an exported schema or array points to. A consumer may move a child out and release it later.
template <class Node>
struct Holdings {
  std::string format;
  std::vector<const void*> buffers;
  std::vector<Node> children;
  std::vector<Node*> child_pointers;

  /// Hands these holdings, and the children, to `node`.
  static Node attach(std::unique_ptr<Holdings> holdings, Node node) {
    for (Node& child : holdings->children) holdings->child_pointers.push_back(&child);
    node.n_children = std::ssize(holdings->children);
    node.children = holdings->child_pointers.data();
    node.private_data = holdings.release();
    node.release = [](Node* self) {
      const std::unique_ptr<Holdings> owned(static_cast<Holdings*>(self->private_data));
      for (Node& child : owned->children) {
        if (child.release != nullptr) child.release(&child);
      }
      self->release = nullptr;
    };
    return node;
  }
};

ArrowSchema make_schema(std::string format, const char* name, std::vector<ArrowSchema> children) {
  auto holdings = std::make_unique<Holdings<ArrowSchema>>();
  holdings->format = std::move(format);
  holdings->children = std::move(children);
  const ArrowSchema schema{
      .format = holdings->format.c_str(), .name = name, .flags = ARROW_FLAG_NULLABLE};
  return Holdings<ArrowSchema>::attach(std::move(holdings), schema);
}

ArrowArray make_array(ArrowArray array, std::vector<const void*> buffers,
                      std::vector<ArrowArray> children) {
  auto holdings = std::make_unique<Holdings<ArrowArray>>();
  holdings->buffers = std::move(buffers);
  holdings->children = std::move(children);
  array.n_buffers = std::ssize(holdings->buffers);
  array.buffers = holdings->buffers.data();
  return Holdings<ArrowArray>::attach(std::move(holdings), array);
}

constexpr int64_t not_counted = -1;

// A column with its members, to any depth.
struct Tree {
  explicit Tree(const BatchColumn* source) : column(source) {
    if (!can_unfold(source->type())) return;
    unfolded = std::make_unique<Unfolded>(unfold(*source));
    for (const BatchColumn& member : unfolded->members) members.emplace_back(&member);
  }

  const BatchColumn* column;
  std::unique_ptr<Unfolded> unfolded;
  std::vector<Tree> members;

  ArrowSchema schema() const {
    const char* const name = column->name().c_str();
    if (!unfolded) return make_schema(format_of(*column), name, {});
    std::vector<ArrowSchema> children;
    children.reserve(members.size());
    for (const Tree& member : members) children.push_back(member.schema());
    const TypeKind kind = column->type().kind;
    if (kind != TypeKind::map) {
      return make_schema(kind == TypeKind::array ? "+l" : "+s", name, std::move(children));
    }
    children[0].name = "key";
    children[1].name = "value";
    return make_schema("+m", name, {make_schema("+s", "entries", std::move(children))});
  }

  ArrowArray array(size_t first, size_t rows) const {
    const ArrowArray slice{.length = static_cast<int64_t>(rows),
                           .null_count = not_counted,
                           .offset = static_cast<int64_t>(first)};
    if (!unfolded) return make_array(slice, column->buffers(), {});
    std::vector<ArrowArray> children;
    children.reserve(members.size());
    for (const Tree& member : members) children.push_back(member.array(0, member.column->rows()));
    const void* const valid = column->buffers().front();
    const TypeKind kind = column->type().kind;
    if (kind == TypeKind::structure) return make_array(slice, {valid}, std::move(children));
    if (kind == TypeKind::map) {
      children = {make_array({.length = unfolded->offsets.back()}, {nullptr}, children)};
    }
    return make_array(slice, {valid, unfolded->offsets.data()}, std::move(children));
  }
};

struct Cursor {
  std::vector<Tree> columns;
  size_t rows_at_once;
  size_t row = 0;
};

Cursor& cursor_of(ArrowArrayStream* stream) { return *static_cast<Cursor*>(stream->private_data); }

int get_schema(ArrowArrayStream* stream, ArrowSchema* schema) {
  std::vector<ArrowSchema> children;
  for (const Tree& column : cursor_of(stream).columns) children.push_back(column.schema());
  *schema = make_schema("+s", "", std::move(children));
  return 0;
}

int get_next(ArrowArrayStream* stream, ArrowArray* array) {
  Cursor& cursor = cursor_of(stream);
  const size_t rows =
      std::min(cursor.rows_at_once, cursor.columns.front().column->rows() - cursor.row);
  *array = {};
  if (rows == 0) return 0;

  const auto length = static_cast<int64_t>(rows);
  std::vector<ArrowArray> children;
  for (const Tree& column : cursor.columns) children.push_back(column.array(cursor.row, rows));
  *array = make_array({.length = length}, {nullptr}, std::move(children));
  cursor.row += rows;
  return 0;
}

}  // namespace

void export_arrow(const std::vector<const BatchColumn*>& columns, size_t rows_at_once,
                  ArrowArrayStream& stream) {
  stream.private_data =
      std::make_unique<Cursor>(std::vector<Tree>(columns.begin(), columns.end()), rows_at_once)
          .release();
  stream.get_schema = get_schema;
  stream.get_next = get_next;
  stream.get_last_error = [](ArrowArrayStream*) -> const char* { return nullptr; };
  stream.release = [](ArrowArrayStream* self) {
    const std::unique_ptr<Cursor> owned(&cursor_of(self));
    self->release = nullptr;
  };
}

}  // namespace drumlin
