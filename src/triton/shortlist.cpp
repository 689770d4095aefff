#include "triton/shortlist.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include "backends/pci.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace stoker::triton {
namespace {

std::optional<double> number_in(std::string_view text) {
  const std::string lower = to_lower(text);
  if (lower == "true" || lower == "false") return lower == "true" ? 1 : 0;
  const std::optional<double> value = parse_whole<double>(text);
  const bool is_exact = value && *value > -0x1p53 && *value < 0x1p53;
  return is_exact ? value : std::nullopt;
}

// Each of these returns why the entry must be left out, or an empty string.

std::string check_constants(const Entry& entry, const LoadOptions& options) {
  auto known = entry.variant.constants;
  known.try_emplace("target", entry.variant.target);
  for (const auto& [name, wanted] : options.constants) {
    const auto found = known.find(name);
    if (found == known.end()) {
      return fmt::format("it has no {}{}", name,
                         entry.rules ? ""
                                     : ", as a cache does not record constexprs; load one entry by "
                                       "its path, or export a bundle");
    }
    if (found->second != wanted &&
        (!number_in(wanted) || number_in(wanted) != number_in(found->second))) {
      return fmt::format("its {} is {}, not {}", name, found->second, wanted);
    }
  }
  return {};
}

std::string restore_folded(Entry& entry, const std::vector<std::string>& names) {
  std::vector<Parameter>& kept = entry.variant.parameters;
  if (names.empty() || entry.rules) return {};
  const bool has_names = std::ranges::none_of(kept, &std::string::empty, &Parameter::name);
  if (!has_names) {
    if (kept.size() == names.size()) return {};
    return "it has no names, as Triton keeps them only from 3.5; export a bundle";
  }
  std::vector<Parameter> all;
  auto next = kept.begin();
  for (const std::string& name : names) {
    if (next != kept.end() && next->name == name) {
      all.push_back(*next++);
    } else {
      all.push_back({.name = name, .type = "1 or None", .kind = ParameterKind::one_or_none});
    }
  }
  if (next != kept.end())
    return fmt::format("its parameter '{}' is not among the names, in order", next->name);
  kept = std::move(all);
  return {};
}

std::string check_limits(const Entry& entry, const Target& target) {
  const DeviceProperties& device = target.properties;
  const std::size_t columns = entry.capability == 107 ? 576 : 512;
  if (entry.variant.shared_bytes > device.local_memory) {
    return fmt::format("it needs {} bytes of shared memory, and {} has {}",
                       entry.variant.shared_bytes, target.id, device.local_memory);
  }
  if (entry.tensor_memory_columns > columns) {
    return fmt::format("it needs {} columns of tensor memory, and there are {}",
                       entry.tensor_memory_columns, columns);
  }
  return {};
}

enum class Match { exact, compatible, through_ptx, none };

Match match_of(const Entry& entry, const Target& target) {
  if (entry.capability == 0) {
    if (!target.takes_spirv) return Match::none;
    return entry.variant.target == target.properties.name ? Match::exact : Match::compatible;
  }
  const std::size_t device = backend::nvidia_capability(target.properties);
  if (!target.id.starts_with("cuda") || device == 0) return Match::none;
  if (entry.capability == device) return Match::exact;
  // From sm_90 on, Triton uses instructions that only that very GPU has.
  if (entry.capability > device || entry.capability >= 90) return Match::none;
  if (entry.capability / 10 == device / 10 && !entry.binary.empty()) return Match::compatible;
  return entry.ptx.empty() ? Match::none : Match::through_ptx;
}

std::string check_target(const Entry& entry, const Target& target) {
  if (match_of(entry, target) != Match::none) return check_limits(entry, target);
  const DeviceProperties& device = target.properties;
  if (entry.capability == 0)
    return fmt::format("it is SPIR-V for Intel's GPUs, which {} does not take", target.id);
  return fmt::format("it was compiled for {}, and {} is {}", entry.variant.target, target.id,
                     backend::nvidia_capability(device) != 0 && target.id.starts_with("cuda")
                         ? device.architecture
                         : "not a CUDA device");
}

formats::TritonEntries entries_named(const std::filesystem::path& path, std::string_view name) {
  const auto has_other_name = [&](const Entry& entry) {
    return !name.empty() && entry.variant.name != name && entry.symbol != name;
  };
  formats::TritonEntries found = formats::find_triton_entries(path, name);
  // Only an entry's JSON has its symbol, which need not be the name of its files.
  if (!name.empty() && found.entries.empty() && found.problems.empty()) {
    found = formats::find_triton_entries(path, {});
  }
  std::set<std::string> names;
  for (const Entry& entry : found.entries) names.insert(entry.variant.name);
  std::erase_if(found.entries, has_other_name);
  const std::string place = (path.empty() ? default_cache() : path).string();
  if (found.entries.empty()) {
    bad_input("'{}' has no usable Triton kernel{}{}{}", place,
              name.empty() ? "" : fmt::format(" '{}'", name),
              names.empty() ? "" : "; it has " + join(names, ", "), as_lines(found.problems));
  }
  if (name.empty() && names.size() > 1) {
    bad_input("'{}' has {} Triton kernels; name one of {}", place, names.size(), join(names, ", "));
  }
  return found;
}

std::ptrdiff_t assumptions_of(const Entry& entry) {
  return std::ranges::count_if(entry.variant.parameters, [](const Parameter& parameter) {
    return parameter.multiple_of > 1 || parameter.kind >= ParameterKind::one;
  });
}

std::vector<std::size_t> rivals_of(const Entry& entry, std::span<const Entry> all) {
  std::vector<std::size_t> rivals;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (all[index].program != entry.program &&
        all[index].variant.parameters.size() == entry.variant.parameters.size()) {
      rivals.push_back(index);
    }
  }
  return rivals;
}

}  // namespace

std::string as_lines(const std::vector<std::string>& lines) {
  constexpr std::size_t most = 40;
  const std::string text = join(std::span{lines}.first(std::min(lines.size(), most)), "",
                                [](const std::string& line) { return "\n  " + line; });
  return lines.size() <= most ? text : fmt::format("{}\n  and {} more", text, lines.size() - most);
}

std::string line_about(const Variant& variant, std::string_view remark) {
  return fmt::format("{} with {}, in '{}': {}", signature_of(variant), settings_of(variant),
                     variant.path.parent_path().string(), remark);
}

Shortlist make_shortlist(const Target& target, const std::filesystem::path& path,
                         std::string_view name, const LoadOptions& options) {
  auto [entries, problems] = entries_named(path, name);
  Shortlist list{.name = entries.front().variant.name,
                 .entries = std::move(entries),
                 .left_out = std::move(problems)};
  for (const Entry& entry : list.entries) {
    if (entry.rules || !options.names.empty()) continue;
    list.least_arguments = std::max(list.least_arguments, entry.variant.parameters.size());
  }
  const auto leave_out = [&](auto reason_for) {
    std::vector<Entry> kept;
    for (Entry& entry : list.entries) {
      const std::string reason = reason_for(entry);
      reason.empty() ? kept.push_back(std::move(entry))
                     : list.left_out.push_back(line_about(entry.variant, reason));
    }
    list.entries = std::move(kept);
  };
  const auto check_any_left = [&](ErrorCode code) {
    if (list.entries.empty())
      fail(code, "load of {}: no variant can be used on {}:{}", list.name, target.id,
           as_lines(list.left_out));
  };
  leave_out([&](const Entry& entry) { return check_constants(entry, options); });
  leave_out([&](Entry& entry) { return restore_folded(entry, options.names); });
  check_any_left(ErrorCode::bad_input);
  leave_out([&](const Entry& entry) { return check_target(entry, target); });
  check_any_left(ErrorCode::unsupported);

  const auto match = [&](const Entry& entry) { return match_of(entry, target); };
  const Match best = match(*std::ranges::min_element(list.entries, {}, match));
  leave_out([&](const Entry& entry) {
    return match(entry) == best ? ""
                                : fmt::format("it is for {}, and others suit {} better",
                                              entry.variant.target, target.id);
  });
  for (Entry& entry : list.entries) {
    if (best == Match::through_ptx || entry.binary.empty()) entry.binary = entry.ptx;
  }
  std::ranges::stable_sort(list.entries, std::greater{}, assumptions_of);
  list.is_one_program = std::ranges::all_of(list.entries, [&](const Entry& entry) {
    return entry.program == list.entries.front().program;
  });
  for (const Entry& entry : list.entries) list.rivals.push_back(rivals_of(entry, list.entries));
  return list;
}

BuildOptions build_options(const Entry& entry, const DeviceProperties& device) {
  BuildOptions options;
  if (!backend::is_intel_gpu(device)) return options;
  std::istringstream words(entry.build_flags);
  for (std::string flag; words >> flag;) options.flags.push_back(flag);
  return options;
}

}  // namespace stoker::triton
