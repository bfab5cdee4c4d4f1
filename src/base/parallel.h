// Spreading independent pieces of work over the processors.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace drumlin {

/// Calls `work` with each of 0 to `count` - 1, started in that order, on this thread and others.
/// After an exception no more are started, and the first is thrown once the rest have ended.
void for_each_index(size_t count, const std::function<void(size_t)>& work);

/// Takes a long text piece by piece, from one thread at a time.
using TextSink = std::function<void(std::string_view)>;

/// Gives `sink` the texts of `count` items in order, holding only a few at once. `append` adds one
/// item's text to a string, and is called on several threads.
void write_in_order(size_t count, const std::function<void(size_t, std::string&)>& append,
                    const TextSink& sink);

}  // namespace drumlin
