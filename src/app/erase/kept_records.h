// Erasing a key from the records that the state keeps: dead letters and samples.
#pragma once

#include "app/erase/erase.h"
#include "app/erase/key_rows.h"
#include "feed/erased_keys.h"

namespace drumlin::app {

/// `erased` has only that key. It adds to `result`, and changes nothing in a dry run.
void erase_kept_records(Session& session, const Key& key, const feed::ErasedKeys& erased,
                        Erasure& result);

}  // namespace drumlin::app
