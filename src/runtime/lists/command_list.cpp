#include "stoker/command_list.hpp"

#include <algorithm>
#include <map>

#include "runtime/access.hpp"
#include "runtime/device_state.hpp"
#include "runtime/launches/arguments.hpp"
#include "runtime/launches/geometry.hpp"
#include "runtime/launches/pointees.hpp"
#include "runtime/lists/list_state.hpp"
#include "runtime/lists/replacement.hpp"
#include "runtime/modules/module_state.hpp"
#include "runtime/queues/timeline.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace stoker {
namespace runtime {
namespace {

// For a back end with no graphs of its own.
class Replay final : public backend::Graph {
 public:
  explicit Replay(std::vector<backend::Command> commands) : commands_(std::move(commands)) {}

  void run(backend::Queue& queue) override {
    for (const backend::Command& command : commands_) {
      if (!command.is_empty_launch()) queue.run(command);
    }
  }

  bool update(std::size_t index, const backend::Command& command) override {
    commands_[index] = command;
    return true;
  }

  std::size_t queued_commands() const override { return commands_.size(); }

 private:
  std::vector<backend::Command> commands_;
};

std::vector<Use> distinct_uses(const std::vector<Command>& commands) {
  std::map<const History*, Use> merged;
  for (const Command& command : commands) {
    for (const Use& use : command.uses) {
      if (use.history) merged.try_emplace(use.history, use).first->second.writes |= use.writes;
    }
  }
  std::vector<Use> uses;
  uses.reserve(merged.size() + 1);
  for (auto& [history, use] : merged) uses.push_back(std::move(use));
  return uses;
}

void check_changeable(const Command& launch, std::string_view operation) {
  if (!launch.specialised) return;
  bad_input(
      "{}: the launch of {} is specialised for its grid and arguments; capture it again, or use "
      "replace",
      operation, launch.kernel->signature->name);
}

const Parameter& checked_parameter(const Command& launch, std::size_t index) {
  const Signature& signature = *launch.kernel->signature;
  if (index >= signature.parameters.size()) {
    bad_input("set_argument: there is no argument {} in {}", index, to_string(signature));
  }
  return signature.parameters[index];
}

}  // namespace

ListState::ListState(DeviceState& device, Recording recording)
    : device_(device), recording_(std::move(recording)) {
  for (std::size_t position = 0; position < recording_.commands.size(); ++position) {
    if (recording_.commands[position].kernel != nullptr) launches_.push_back(position);
  }
  prepare();
}

void ListState::prepare() {
  if (!graph_) {
    std::vector<backend::Command> commands;
    commands.reserve(recording_.commands.size());
    for (const Command& command : recording_.commands) commands.push_back(command.work);
    auto graph = device_.backend().build_graph(commands, recording_.unordered);
    if (!graph) graph = std::make_unique<Replay>(std::move(commands));
    graph_.reset(graph.release(), [runs = runs_](backend::Graph* orphan) {
      release_when_idle(*runs, [orphan] { delete orphan; });
    });
  }
  if (!submission_) {
    submission_ = {.work = {backend::RunGraph{graph_}}, .uses = distinct_uses(recording_.commands)};
    submission_->uses.push_back({runs_.get(), true, runs_});
  }
}

void ListState::submit(Timeline& timeline) {
  check_drivers_usable();
  if (&timeline.device() != &device_) {
    bad_input("submit: the list was captured on {}, and the queue is on {}", device_.id(),
              timeline.device().id());
  }
  std::unique_lock lock(mutex_);
  if (Capture* capture = Capture::on(timeline)) return record_into(*capture);
  prepare();
  for (const auto& marker : recording_.waits) timeline.wait_for(marker);
  const std::shared_ptr<Marker> throttle =
      device_.faults().enqueue(timeline, *submission_, recording_.fault_checks);
  lock.unlock();
  timeline.keep_pace(throttle);
}

void ListState::record_into(Capture& capture) const {
  for (const auto& marker : recording_.waits) capture.wait_for(marker);
  for (const FaultCheck& check : recording_.fault_checks) capture.keep(check);
  for (const Command& command : recording_.commands) {
    capture.barrier();
    capture.record(command);
  }
  capture.barrier();
}

std::size_t ListState::position_of(std::size_t launch, std::string_view operation) const {
  check_drivers_usable();
  if (launch >= launches_.size()) {
    bad_input("{}: there is no launch {} in a list of {}", operation, launch, launches_.size());
  }
  return launches_[launch];
}

void ListState::change(std::size_t position, Command command) {
  Command& current = recording_.commands[position];
  command.retain();
  const long owners_here = submission_ ? 2 : 1;
  // Any other owner is a run that is held back, which must keep the graph as it was.
  if (graph_.use_count() > owners_here || !graph_ || !graph_->update(position, command.work)) {
    submission_.reset();
    graph_.reset();
  }
  if (command.uses != current.uses) submission_.reset();
  current = std::move(command);
}

Parameter ListState::parameter(std::size_t launch, std::size_t index) {
  const std::size_t position = position_of(launch, "set_argument");
  const std::lock_guard lock(mutex_);
  return checked_parameter(recording_.commands[position], index);
}

void ListState::set_argument(std::size_t launch, std::size_t index, const Argument& value) {
  const std::size_t position = position_of(launch, "set_argument");
  const std::lock_guard lock(mutex_);
  Command command = recording_.commands[position];
  check_changeable(command, "set_argument");
  checked_parameter(command, index);
  rebind_argument(command, index, value);
  if (command.has_struct) find_pointees(command);
  check_local_memory(*command.kernel, command.work);
  change(position, std::move(command));
}

void ListState::set_grid(std::size_t launch, const Extent& grid) {
  const std::size_t position = position_of(launch, "set_grid");
  const std::lock_guard lock(mutex_);
  Command command = recording_.commands[position];
  check_changeable(command, "set_grid");
  auto& action = std::get<backend::LaunchKernel>(command.work.action);
  action.grid = grid;
  check_grid(*command.kernel, action);
  change(position, std::move(command));
}

void ListState::replace(const Buffer& from, const Buffer& to) {
  check_drivers_usable();
  check_buffer_on(device_, from, "replace");
  check_buffer_on(device_, to, "replace");
  const Replacement replacement(from, to);
  if (replacement.changes_nothing()) return;

  const std::lock_guard lock(mutex_);
  std::vector<std::pair<std::size_t, Command>> changes;
  for (std::size_t position = 0; position < recording_.commands.size(); ++position) {
    if (auto moved = replacement.apply(recording_.commands[position])) {
      changes.emplace_back(position, std::move(*moved));
    }
  }
  if (changes.empty()) bad_input("replace: the list does not use this buffer");
  for (auto& [position, command] : changes) change(position, std::move(command));
  for (FaultCheck& check : recording_.fault_checks) {
    if (check.result.overlaps(from)) check.result = replacement.moved(check.result);
  }
}

}  // namespace runtime

std::size_t CommandList::launch_count() const { return state_->launch_count(); }

Parameter CommandList::parameter(std::size_t launch, std::size_t index) const {
  return state_->parameter(launch, index);
}

void CommandList::set_argument(std::size_t launch, std::size_t index, const Argument& value) const {
  state_->set_argument(launch, index, value);
}

void CommandList::set_grid(std::size_t launch, const Extent& grid) const {
  state_->set_grid(launch, grid);
}

void CommandList::replace(const Buffer& from, const Buffer& to) const { state_->replace(from, to); }

}  // namespace stoker
