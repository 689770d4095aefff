#pragma once

#include "context.hpp"

struct _ze_module_handle_t {};
struct _ze_module_build_log_handle_t {};

namespace stoker::ze {

struct BuildLog : _ze_module_build_log_handle_t {
  std::string text;

  void get_text(std::size_t& size, char* buffer) const { report_text(size, buffer, text); }
};

class Module : public _ze_module_handle_t {
 public:
  Module(const Device& device, const ze_module_desc_t& desc, std::string& log);

  /// Gives a log, if asked for one, even when it fails.
  static void create(const Context& context, const Device& device, const ze_module_desc_t& desc,
                     ze_module_handle_t& module, ze_module_build_log_handle_t* log);

  /// A module is built for a whole device, so it also runs on the sub-devices.
  const Device& device() const { return device_; }
  cl_program program() const { return program_.get(); }
  const formats::SpirvModule& contents() const { return contents_; }
  const std::string& hash() const { return hash_; }

  void get_native_binary(std::size_t& size, std::uint8_t* bytes) const;
  void get_global_pointer(const char& name, std::size_t* size, void** pointer) const;
  void get_function_pointer(const char& name, void*& pointer) const;
  void get_kernel_names(std::uint32_t& count, const char** names) const;
  void get_properties(ze_module_properties_t& properties) const;

 private:
  void load_spirv(std::string_view bytes, const ze_module_desc_t& desc);
  void load_native(std::string_view bytes);
  void specialise(const ze_module_constants_t& constants) const;
  void build(std::string& log) const;

  const Device& device_;
  std::string spirv_;
  std::string flags_;  // For OpenCL.
  std::string hash_;
  formats::SpirvModule contents_;
  opencl::ProgramHandle program_;
};

}  // namespace stoker::ze
