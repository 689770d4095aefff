#include "stoker/report.hpp"
#include "support/files.hpp"

namespace stoker::bench {

ReportFile::ReportFile(std::filesystem::path path) : path_(std::move(path)) {
  // The trial leaves nothing behind. A pipe is not tried: its reader would take that for the end.
  std::error_code absent;
  if (!std::filesystem::is_fifo(path_, absent)) const OutputFile trial(path_);
}

void ReportFile::write(std::string_view text) const { write_file(path_, text); }

}  // namespace stoker::bench
