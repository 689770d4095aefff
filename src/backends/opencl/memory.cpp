#include "backends/opencl/memory.hpp"

#include <sys/mman.h>

#include <mutex>

#include "support/error.hpp"
#include "support/numbers.hpp"

namespace stoker::opencl {
namespace {

class SvmMemory final : public backend::Memory {
 public:
  /// It starts `skipped` bytes into `block`. With a null `owner`, that is the caller's to free.
  SvmMemory(cl_context owner, void* block, MemoryKind kind, std::size_t skipped = 0)
      : Memory({.address = static_cast<std::byte*>(block) + skipped}, kind),
        owner_(owner),
        block_(block) {}

  ~SvmMemory() override {
    if (owner_ != nullptr && drivers_usable()) api().clSVMFree(owner_, block_);
  }

 private:
  cl_context owner_;
  void* block_;
};

// Sub-buffers do not nest, and an adopted buffer may be one.
backend::Memory::Position position_of(cl_mem buffer) {
  const auto info = api().clGetMemObjectInfo;
  auto* const parent = query<cl_mem>(info, buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
  if (parent == nullptr) return {buffer, 0};
  return {parent, query<std::size_t>(info, buffer, CL_MEM_OFFSET)};
}

// OpenCL forbids commands on a mapped buffer, so it stays mapped only until the next one.
class BufferMemory final : public backend::Memory {
 public:
  BufferMemory(const Context& context, MemoryHandle buffer, std::size_t size, MemoryKind kind)
      : Memory({.handle = buffer.get()}, kind, position_of(buffer.get())),
        context_(context),
        buffer_(std::move(buffer)),
        size_(size) {}

  ~BufferMemory() override {
    if (drivers_usable()) ignoring_errors([&] { unmapped(); });
  }

  void* map() override {
    const std::lock_guard lock(mutex_);
    if (mapped_ == nullptr) {
      mapped_ = context_.blaming_loss([&] {
        return create("mapping a buffer", api().clEnqueueMapBuffer, context_.service_queue.get(),
                      buffer_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size_, 0, nullptr,
                      nullptr);
      });
    }
    return mapped_;
  }

  cl_mem unmapped() {
    const std::lock_guard lock(mutex_);
    if (mapped_ != nullptr) {
      context_.run_now("unmapping a buffer", [&](cl_command_queue queue, cl_event* event) {
        return api().clEnqueueUnmapMemObject(queue, buffer_.get(), mapped_, 0, nullptr, event);
      });
      mapped_ = nullptr;
    }
    return buffer_.get();
  }

  // NVIDIA's driver keeps the caller's list of buffers, and reads it again after the command has
  // ended. So this one lasts as long as the driver has the buffer.
  const cl_mem* as_list() {
    const std::lock_guard lock(mutex_);
    if (list_ == nullptr) {
      auto list = std::make_unique<cl_mem>(buffer_.get());
      const auto release = [](cl_mem, void* kept) { delete static_cast<cl_mem*>(kept); };
      check(api().clSetMemObjectDestructorCallback(buffer_.get(), release,
                                                   static_cast<void*>(list.get())),
            "moving a buffer");
      list_ = list.release();
    }
    return list_;
  }

 private:
  const Context& context_;
  MemoryHandle buffer_;
  std::size_t size_;
  std::mutex mutex_;
  void* mapped_ = nullptr;
  const cl_mem* list_ = nullptr;
};

// A CPU driver's memory is ordinary pages. Huge ones spare most page faults and TLB misses.
void request_huge_pages(void* address, std::size_t size) {
  constexpr std::size_t huge_page = 2 * mib;
  if (size < 2 * huge_page) return;
  const std::size_t skipped = round_up(address_of(address), huge_page) - address_of(address);
  madvise(static_cast<std::byte*>(address) + skipped, (size - skipped) / huge_page * huge_page,
          MADV_HUGEPAGE);
}

std::unique_ptr<backend::Memory> allocate_svm(const Context& context, std::size_t size,
                                              MemoryKind kind) {
  const cl_svm_mem_flags grain = kind == MemoryKind::device ? 0 : CL_MEM_SVM_FINE_GRAIN_BUFFER;
  const auto allocate = [&](std::size_t bytes) {
    void* block = api().clSVMAlloc(context.context, CL_MEM_READ_WRITE | grain, bytes, 0);
    if (block == nullptr) fail(ErrorCode::out_of_memory, "clSVMAlloc failed");
    return block;
  };
  // OpenCL aligns SVM only for its widest type, which may be less than it aligns buffers.
  const std::size_t alignment = context.properties.alignment;
  void* block = allocate(size);
  if (address_of(block) % alignment != 0) {
    api().clSVMFree(context.context, block);
    block = allocate(size + alignment);
  }
  if (context.properties.type == DeviceType::cpu) request_huge_pages(block, size);
  const std::size_t skipped = round_up(address_of(block), alignment) - address_of(block);
  return std::make_unique<SvmMemory>(context.context, block, kind, skipped);
}

std::unique_ptr<backend::Memory> allocate_buffer(const Context& context, std::size_t size,
                                                 MemoryKind kind) {
  const cl_mem_flags place = kind == MemoryKind::device ? 0 : CL_MEM_ALLOC_HOST_PTR;
  MemoryHandle buffer(create("allocate", api().clCreateBuffer, context.context,
                             CL_MEM_READ_WRITE | place, size, nullptr));
  auto memory = std::make_unique<BufferMemory>(context, std::move(buffer), size, kind);
  if (kind == MemoryKind::device) {
    // Drivers allocate on first use. Forcing that now lets the pool see a failure and retry.
    context.run_now("allocate", [&](cl_command_queue queue, cl_event* event) {
      const cl_int status =
          enqueue_migration(queue, *memory, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, event);
      return status == CL_OUT_OF_RESOURCES ? CL_MEM_OBJECT_ALLOCATION_FAILURE : status;
    });
  }
  return memory;
}

}  // namespace

std::unique_ptr<backend::Memory> allocate_memory(const Context& context, std::size_t size,
                                                 const AllocationOptions& options) {
  const bool on_device = options.kind == MemoryKind::device;
  const bool svm_possible = on_device ? context.svm != Svm::none : context.svm == Svm::fine;
  if (options.addressable && !svm_possible) {
    fail(ErrorCode::unsupported,
         "allocate: {} lacks the shared virtual memory that gives this kind of buffer an address",
         context.properties.name);
  }
  // A discrete device may page SVM over the bus, so there it is used only on request.
  const bool svm_wanted = options.addressable || !on_device || context.properties.unified_memory;
  return svm_possible && svm_wanted ? allocate_svm(context, size, options.kind)
                                    : allocate_buffer(context, size, options.kind);
}

std::unique_ptr<backend::Memory> wrap_memory(const Context& context, NativeMemory memory,
                                             std::size_t size) {
  if (memory.address != nullptr) {
    if (context.svm == Svm::none) {
      fail(ErrorCode::unsupported, "adopt_memory: {} has no addresses; pass a cl_mem as the handle",
           context.properties.name);
    }
    return std::make_unique<SvmMemory>(nullptr, memory.address, MemoryKind::device);
  }
  auto* const buffer = static_cast<cl_mem>(memory.handle);
  if (query<cl_context>(api().clGetMemObjectInfo, buffer, CL_MEM_CONTEXT) != context.context) {
    bad_input("adopt_memory: the cl_mem is from another context; use adopt_context first");
  }
  const auto type = query<cl_mem_object_type>(api().clGetMemObjectInfo, buffer, CL_MEM_TYPE);
  if (type != CL_MEM_OBJECT_BUFFER)
    bad_input("adopt_memory: the cl_mem is an image or a pipe, not a buffer");
  const auto actual = query<std::size_t>(api().clGetMemObjectInfo, buffer, CL_MEM_SIZE);
  if (size > actual) bad_input("adopt_memory: the cl_mem has {} bytes, not {}", actual, size);
  check(api().clRetainMemObject(buffer), "adopt_memory");
  return std::make_unique<BufferMemory>(context, MemoryHandle(buffer), size, MemoryKind::device);
}

cl_mem buffer_for_command(backend::Memory& memory) {
  return static_cast<BufferMemory&>(memory).unmapped();
}

cl_int enqueue_migration(cl_command_queue queue, backend::Memory& memory,
                         cl_mem_migration_flags flags, cl_event* event) {
  buffer_for_command(memory);
  const cl_mem* const list = static_cast<BufferMemory&>(memory).as_list();
  return api().clEnqueueMigrateMemObjects(queue, 1, list, flags, 0, nullptr, event);
}

MemoryHandle sub_buffer(const backend::Operand& operand) {
  buffer_for_command(*operand.memory);
  const backend::Memory::Position& start = operand.memory->position();
  auto* const buffer = static_cast<cl_mem>(start.handle);
  const cl_buffer_region region{start.offset + operand.offset, operand.size};
  return MemoryHandle(create("passing a sub-buffer", api().clCreateSubBuffer, buffer, 0,
                             CL_BUFFER_CREATE_TYPE_REGION, &region));
}

}  // namespace stoker::opencl
