#pragma once

#include <mutex>
#include <optional>

#include "runtime/lists/capture.hpp"

namespace stoker::runtime {

/// The state behind a CommandList.
class ListState {
 public:
  ListState(DeviceState& device, Recording recording);

  void submit(Timeline& timeline);

  std::size_t launch_count() const { return launches_.size(); }
  Parameter parameter(std::size_t launch, std::size_t index);
  void set_argument(std::size_t launch, std::size_t index, const Argument& value);
  void set_grid(std::size_t launch, const Extent& grid);
  void replace(const Buffer& from, const Buffer& to);

 private:
  std::size_t position_of(std::size_t launch, std::string_view operation) const;

  // These need the lock.
  void change(std::size_t position, Command command);
  void prepare();
  void record_into(Capture& capture) const;

  DeviceState& device_;
  std::vector<std::size_t> launches_;  // Positions among the commands.
  const std::shared_ptr<History> runs_ = std::make_shared<History>();

  std::mutex mutex_;
  Recording recording_;
  // Both are made when needed, and dropped by a change that outdates them.
  std::shared_ptr<backend::Graph> graph_;
  std::optional<Command> submission_;
};

}  // namespace stoker::runtime
