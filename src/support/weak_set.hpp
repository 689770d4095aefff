#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace stoker {

/// Objects that others own, for any thread to add to and list.
template <class T>
class WeakSet {
 public:
  void add(const std::shared_ptr<T>& object) {
    const std::lock_guard lock(mutex_);
    std::erase_if(objects_, [](const auto& known) { return known.expired(); });
    objects_.push_back(object);
  }

  std::vector<std::shared_ptr<T>> live() {
    std::vector<std::shared_ptr<T>> found;
    const std::lock_guard lock(mutex_);
    for (const auto& known : objects_) {
      if (auto object = known.lock()) found.push_back(std::move(object));
    }
    return found;
  }

 private:
  std::mutex mutex_;
  std::vector<std::weak_ptr<T>> objects_;
};

}  // namespace stoker
