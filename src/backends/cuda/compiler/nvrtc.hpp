#pragma once

// NVIDIA's run-time compiler, opened on first use.

#include <map>
#include <string>
#include <vector>

namespace stoker::cuda {

struct NvrtcJob {
  std::string name{};
  std::string code{};
  std::map<std::string, std::string> headers{};
  std::vector<std::string> options{};
  /// Addresses of kernels or device variables, whose symbols the result gives.
  std::vector<std::string> expressions{};
};

struct NvrtcResult {
  bool succeeded = false;
  bool is_ptx = false;
  std::string image{};
  std::string log{};
  std::map<std::string, std::string> symbols{};  ///< By expression.
};

/// Makes a cubin for this capability, or PTX if the GPU is newer than NVRTC.
NvrtcResult run_nvrtc(NvrtcJob job, int capability);

/// The version, and the files of the library and its headers. Throws if there is no NVRTC.
const std::string& nvrtc_identity();

}  // namespace stoker::cuda
