#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <utility>

namespace stoker::ops {

/// Remembers a few values for the threads that share it. A hit takes no lock and hashes nothing,
/// and a thread that is making a value blocks no other. Two that miss together both make it.
template <class Key, class Value>
class Memo {
 public:
  Memo() = default;
  Memo(const Memo&) = delete;
  Memo& operator=(const Memo&) = delete;
  ~Memo() {
    for (Entry* entry = newest_; entry != nullptr;) delete std::exchange(entry, entry->older);
  }

  /// The value lives as long as the memo.
  template <class Make>
  const Value& get(const Key& key, const Make& make) const {
    for (const Entry* entry = newest_; entry != nullptr; entry = entry->older) {
      if (entry->key == key) return entry->value;
    }
    auto* const entry = new Entry{key, make(), newest_};
    while (!newest_.compare_exchange_weak(entry->older, entry)) {
    }
    return entry->value;
  }

 private:
  struct Entry {
    Key key;
    Value value;
    Entry* older;
  };

  mutable std::atomic<Entry*> newest_ = nullptr;
};

/// The same for many values, which are kept in short lists by a hash of their keys.
template <class Key, class Value>
class HashedMemo {
 public:
  template <class Make>
  const Value& get(std::size_t hash, const Key& key, const Make& make) const {
    return lists_[hash % lists_.size()].get(key, make);
  }

 private:
  std::array<Memo<Key, Value>, 61> lists_;
};

}  // namespace stoker::ops
