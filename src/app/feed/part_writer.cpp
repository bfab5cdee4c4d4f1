#include "app/feed/part_writer.h"

namespace drumlin::app {

Written write_part(Warehouse& warehouse, feed::Routing& routing, const Delivery& delivery) {
  const feed::Target& target = *routing.target();
  load::Write how{.position = delivery.position, .slot = delivery.slot};
  for (const std::string& field : target.key) {
    if (const auto found = target.by_field.find(field); found != target.by_field.end())
      how.key.push_back(target.destinations[found->second].column.name);
  }
  how.extra = target.extra ? &target.extra->column : nullptr;
  how.merge_extra = [&](auto stored) { return routing.extra_column(std::move(stored)); };
  for (const feed::Destination& destination : target.destinations) {
    if (destination.required) how.required.push_back(destination.column.name);
  }
  how.report_incomplete = [&](std::span<const size_t> rows) {
    delivery.keep(routing.reject_new_rows(rows));
  };
  load::write(warehouse, *target.table, routing.take_batch(), how);
  if (!how.key.empty()) load::drop_superseded(warehouse, *target.table);
  return {};
}

void resume_writing(Warehouse& /*warehouse*/, const TableName& /*name*/,
                    const std::optional<Table>& /*live*/, bool /*has_rows*/) {}

}  // namespace drumlin::app
