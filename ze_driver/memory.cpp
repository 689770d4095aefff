#include "memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <numeric>
#include <shared_mutex>

#include "driver.hpp"
#include "strict.hpp"
#include "support/numbers.hpp"

namespace stoker::ze {
namespace {

constexpr std::size_t huge_page = 2 * mib;

struct AllocationTable {
  std::shared_mutex mutex;
  std::map<std::uintptr_t, std::shared_ptr<Allocation>> by_start;
};

std::atomic<std::uint64_t> next_allocation_id{1};

// A device that reaches all of the host's memory needs no SVM allocation, and so has none of its
// limits. One without fine-grained SVM gets host memory that only copies can use.
bool takes_plain_pages(const Driver& driver, ze_memory_type_t type) {
  if (driver.has_svm(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM)) return true;
  if (type == ZE_MEMORY_TYPE_DEVICE || driver.has_svm(CL_DEVICE_SVM_FINE_GRAIN_BUFFER))
    return false;
  if (type == ZE_MEMORY_TYPE_HOST) return true;
  refuse(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "shared memory needs fine-grained SVM");
}

}  // namespace

std::size_t page_size() {
  static const auto size = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return size;
}

Allocation::Allocation(Driver& driver, Device* device, ze_memory_type_t type, std::size_t size,
                       std::size_t alignment)
    : driver_(driver),
      device_(device),
      type_(type),
      source_(takes_plain_pages(driver, type) ? Source::pages : Source::svm),
      id_(next_allocation_id++),
      size_(size) {
  const bool is_huge = source_ == Source::pages && size >= huge_page;
  alignment = std::lcm(std::max<std::size_t>(alignment, 1), page_size());
  if (is_huge && huge_page % alignment == 0) alignment = huge_page;
  // The spare page also keeps one allocation's end from being the start of the next.
  block_size_ = round_up(size, page_size()) + alignment;
  block_ = reserve();
  if (block_ == nullptr) {
    refuse(type == ZE_MEMORY_TYPE_HOST ? ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY
                                       : ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
           "there is no room for {}", format_bytes(size));
  }
  start_ = reinterpret_cast<std::byte*>(round_up(address_of(block_), alignment));
  if (is_huge) madvise(start_, size, MADV_HUGEPAGE);
  guarded_ = is_strict() && type == ZE_MEMORY_TYPE_DEVICE &&
             (device->query<cl_device_type>(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
  protect(PROT_NONE);
}

void* Allocation::reserve() const {
  if (source_ == Source::pages) {
    void* block =
        mmap(nullptr, block_size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return block != MAP_FAILED ? block : nullptr;
  }
  cl_svm_mem_flags flags = CL_MEM_READ_WRITE;
  if (type_ != ZE_MEMORY_TYPE_DEVICE) {
    flags |= CL_MEM_SVM_FINE_GRAIN_BUFFER;
    if (driver_.has_svm(CL_DEVICE_SVM_ATOMICS)) flags |= CL_MEM_SVM_ATOMICS;
  }
  return opencl::api().clSVMAlloc(driver_.context(), flags, block_size_, 0);
}

Allocation::~Allocation() {
  if (source_ == Source::pages) {
    munmap(block_, block_size_);
  } else if (drivers_usable()) {
    protect(PROT_READ | PROT_WRITE);
    opencl::api().clSVMFree(driver_.context(), block_);
  }
}

void Allocation::protect(int access) const {
  if (guarded_) mprotect(start_, round_up(size_, page_size()), access);
}

void Allocation::open() {
  const std::lock_guard lock(mutex_);
  if (openings_++ == 0) protect(PROT_READ | PROT_WRITE);
}

void Allocation::close() {
  const std::lock_guard lock(mutex_);
  if (--openings_ == 0) protect(PROT_NONE);
}

void add_allocation(std::shared_ptr<Allocation> allocation) {
  auto& table = immortal<AllocationTable>();
  const std::uintptr_t start = address_of(allocation->start());
  const std::lock_guard lock(table.mutex);
  table.by_start.emplace(start, std::move(allocation));
}

bool remove_allocation(const void* start) {
  auto& table = immortal<AllocationTable>();
  std::unique_lock lock(table.mutex);
  const auto entry = table.by_start.extract(address_of(start));
  lock.unlock();
  return !entry.empty();
}

std::shared_ptr<Allocation> find_allocation(const void* address) {
  auto& table = immortal<AllocationTable>();
  const std::shared_lock lock(table.mutex);
  const auto after = table.by_start.upper_bound(address_of(address));
  if (after == table.by_start.begin()) return nullptr;
  const auto& [start, allocation] = *std::prev(after);
  return address_of(address) - start < allocation->size() ? allocation : nullptr;
}

std::vector<std::shared_ptr<Allocation>> all_allocations() {
  auto& table = immortal<AllocationTable>();
  std::vector<std::shared_ptr<Allocation>> allocations;
  const std::shared_lock lock(table.mutex);
  allocations.reserve(table.by_start.size());
  for (const auto& entry : table.by_start) allocations.push_back(entry.second);
  return allocations;
}

}  // namespace stoker::ze
