#include "harness/analysis/digest/kinds.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/base/enum_names.hpp"

namespace gpuvet::analysis {
namespace {

/// The driver reserves more or less from one release to the next, and ECC on GDDR takes 6.25%.
bool is_same_size(std::uint64_t a, std::uint64_t b) {
  return static_cast<double>(std::min(a, b)) >= 0.9 * static_cast<double>(std::max(a, b));
}

/// A client cannot see the cap that its server sets by default, so any client may be capped.
bool may_be_capped(const Result& result, const Record& record) {
  if (record.conditions && record.conditions->mps_client) return true;
  const auto cap = result.node.environment.find("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE");
  return cap != result.node.environment.end() && cap->second != "100";
}

std::string parameters_text(const Record& record) {
  Strings parts;
  for (const auto& [name, value] : record.parameters) {
    parts.push_back(name + "=" + value_text(value));
  }
  if (record.gpus.size() > 1) {
    parts.push_back(fmt::format("gpus={}", fmt::join(record.gpus, "+")));
  }
  return join(parts, ", ");
}

std::string differs(const char* what, const auto& before, const auto& after) {
  return fmt::format("{} is {}, not {}", what, after, before);
}

}  // namespace

std::string value_text(const Value& value) {
  if (const auto* raw = std::get_if<RawJson>(&value)) return raw->text;
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return std::to_string(*whole);
  // Tools that rewrite JSON turn 1.0 into 1, and both must give one text.
  return fmt::format("{:.15g}", std::get<double>(value));
}

Model model_of(const Gpu& gpu) {
  return {.name = gpu.name,
          .pci_device_id = lower_case(gpu.pci_device_id),
          .sm_count = gpu.sm_count,
          .memory_bytes = gpu.memory_bytes,
          .mig = gpu.mig};
}

bool is_same_product(const Model& a, const Model& b) {
  // Drivers have renamed cards, so the name counts only where there is no id.
  return a.pci_device_id == b.pci_device_id && (!a.pci_device_id.empty() || a.name == b.name);
}

std::string difference(const Model& before, const Model& after) {
  if (!is_same_product(before, after)) {
    return differs("the model", model_text(before), model_text(after));
  }
  if (before.mig != after.mig) return after.mig ? "MIG is on now" : "MIG was on before";
  if (before.sm_count != after.sm_count) {
    return differs("the SM count", before.sm_count, after.sm_count);
  }
  if (is_same_size(before.memory_bytes, after.memory_bytes)) return {};
  return differs("the memory size", bytes_text(before.memory_bytes),
                 bytes_text(after.memory_bytes));
}

std::string model_text(const Model& model) {
  if (model.name.empty()) return "unnamed model";
  return model.mig ? fmt::format("{} (MIG, {} SMs)", model.name, model.sm_count) : model.name;
}

Series series_of(const Result& result, const Record& record, const Metric& metric) {
  return {.check = record.id,
          .metric = metric.name,
          .version = record.version,
          .parameters = parameters_text(record),
          .unit = metric.unit,
          .better = metric.better,
          .under_mps = may_be_capped(result, record),
          .headline = metric.name == record.metrics.front().name};
}

std::string difference(const Series& before, const Series& after) {
  if (before.under_mps || after.under_mps) return "it ran under MPS, which may have capped it";
  if (before.version != after.version) {
    return differs("the method version", before.version, after.version);
  }
  if (before.parameters != after.parameters) {
    return differs("the set of parameters", before.parameters, after.parameters);
  }
  if (before.unit != after.unit) return differs("the unit", before.unit, after.unit);
  if (before.better == after.better) return {};
  return differs("the better direction", name_of(before.better), name_of(after.better));
}

std::string figure_name(const Series& series) {
  return series.headline ? series.check : series.check + " " + series.metric;
}

const Model* Pool::model(const Model& model) {
  const auto known = std::ranges::find_if(models_, [&](const Model& each) {
    return is_same_product(each, model) && difference(each, model).empty();
  });
  return known != models_.end() ? &*known : &models_.emplace_back(model);
}

const Series* Pool::series(Series series) {
  std::string key = fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}", series.check, series.metric,
                                series.version, series.parameters, series.unit,
                                static_cast<int>(series.better), series.under_mps);
  const auto [place, is_new] = series_.try_emplace(std::move(key), std::move(series));
  Series& kept = place->second;
  if (is_new) {
    kept.noise = noise_of(site_, kept.check, kept.metric);
    kept.order = series_.size();
  }
  return &kept;
}

}  // namespace gpuvet::analysis
