// What the logs of files and of brokers share: their tables, and batches that were cut off.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "load/feed/log.h"

namespace drumlin::load {

std::string_view to_string(BatchStatus status);

/// A positive number from the first of these hex digits.
int64_t id_in(std::string_view digits);

Table own_table(const Dialect& dialect, TableName name, std::initializer_list<const char*> texts,
                std::initializer_list<const char*> numbers);
/// It may exist already.
void create_own_table(Warehouse& warehouse, const Table& table);

/// Predicates: a log's entries for the table, and a table's rows of the batch.
std::string entries_of(const Dialect& dialect, const TableName& table);
std::string rows_of_batch(int64_t batch_id);

void remove_rows(Warehouse& warehouse, const Table& from, const std::string& predicate);

/// Whether all of a batch's rows arrived. If not, those that did are removed.
bool settle_rows(Warehouse& warehouse, const Table& live, int64_t batch_id, int64_t rows);

}  // namespace drumlin::load
