#pragma once

#include "harness/worker/probe/nvml_api.hpp"
#include "tests/stand_in/settings.hpp"

struct gpuvet::nvml::DeviceHandle {
  int index;
};

namespace stand_in {

inline gpuvet::nvml::Device device_at(int index) {
  static std::array<gpuvet::nvml::DeviceHandle, 16> handles{};
  handles.at(static_cast<std::size_t>(index)).index = index;
  return &handles.at(static_cast<std::size_t>(index));
}

}  // namespace stand_in
