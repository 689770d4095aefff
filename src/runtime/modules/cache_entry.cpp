#include "runtime/modules/cache_entry.hpp"

#include <nlohmann/json.hpp>

namespace stoker::runtime {
namespace {

using nlohmann::json;

json encode_signature(const Signature& signature) {
  json parameters = json::array();
  for (const Parameter& parameter : signature.parameters) {
    parameters.push_back({parameter.name, parameter.type, parameter.kind,
                          parameter.dtype ? json(*parameter.dtype) : json(), parameter.size,
                          parameter.read_only, parameter.alignment});
  }
  const Extent& block = signature.required_block;
  return {signature.name, signature.symbol, parameters,
          block ? json{block[0], block[1], block[2]} : json()};
}

Signature decode_signature(const json& fields) {
  Signature signature{.name = fields.at(0), .symbol = fields.at(1)};
  for (const json& parameter : fields.at(2)) {
    const json& dtype = parameter.at(3);
    signature.parameters.push_back(
        {.name = parameter.at(0),
         .type = parameter.at(1),
         .kind = parameter.at(2),
         .dtype = dtype.is_null() ? std::nullopt : std::optional(dtype.get<DType>()),
         .size = parameter.at(4),
         .read_only = parameter.at(5),
         .alignment = parameter.at(6)});
  }
  if (const json& block = fields.at(3); !block.is_null()) {
    const auto sizes = block.get<std::array<std::size_t, 3>>();
    signature.required_block = {sizes[0], sizes[1], sizes[2]};
  }
  return signature;
}

}  // namespace

// A line of JSON, and then the binary.
std::string encode_cache_entry(const CacheEntry& entry) {
  json signatures = json::array();
  for (const Signature& signature : entry.info.signatures) {
    signatures.push_back(encode_signature(signature));
  }
  const json header{{"signatures", signatures}, {"log", entry.info.log}};
  return header.dump(-1, ' ', false, json::error_handler_t::replace) + '\n' + entry.binary;
}

CacheEntry decode_cache_entry(std::string_view bytes) {
  const std::size_t end = bytes.find('\n');
  const json header = json::parse(bytes.substr(0, end));
  CacheEntry entry{std::string(bytes.substr(end + 1)), {.signatures = {}, .log = header.at("log")}};
  for (const json& signature : header.at("signatures")) {
    entry.info.signatures.push_back(decode_signature(signature));
  }
  return entry;
}

}  // namespace stoker::runtime
