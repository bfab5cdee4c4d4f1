#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace drumlin {

void for_each_index(size_t count, const std::function<void(size_t)>& work) {
  static const size_t processors = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
  std::atomic<size_t> next = 0;
  std::atomic_flag failed;
  std::exception_ptr failure;
  const auto take_work = [&] {
    try {
      for (size_t at = next++; at < count; at = next++) work(at);
    } catch (...) {
      next = count;
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  };
  std::vector<std::jthread> others;
  while (others.size() + 1 < std::min(count, processors)) others.emplace_back(take_work);
  take_work();
  others.clear();
  if (failure) std::rethrow_exception(failure);
}

void write_in_order(size_t count, const std::function<void(size_t, std::string&)>& append,
                    const TextSink& sink) {
  constexpr size_t block_size = 64;
  std::mutex mutex;
  std::condition_variable moved;
  size_t turn = 0;
  bool abandoned = false;
  for_each_index((count + block_size - 1) / block_size, [&](size_t block) {
    try {
      std::string text;
      const size_t end = std::min(count, (block + 1) * block_size);
      for (size_t at = block * block_size; at < end; ++at) append(at, text);
      std::unique_lock lock(mutex);
      moved.wait(lock, [&] { return turn == block || abandoned; });
      if (!abandoned) sink(text);
      ++turn;
      moved.notify_all();
    } catch (...) {
      const std::scoped_lock lock(mutex);
      abandoned = true;
      moved.notify_all();
      throw;
    }
  });
}

}  // namespace drumlin
