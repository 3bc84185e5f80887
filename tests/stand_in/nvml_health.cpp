#include <unistd.h>

#include <cstring>

#include "tests/stand_in/nvml_device.hpp"

/// The stand-in NVML's health readings. A setting such as rows_pending=1 gives a reading its
/// value; rows_pending_after=1 does so once a worker has run; rows_pending_error=999 makes it fail.

using namespace gpuvet::nvml;
using stand_in::number;

namespace {

bool has_run() {
  return access(stand_in::state_file("clients").c_str(), F_OK) == 0;
}

template <class Value>
int reading(Device device, const std::string& name, Value* value, int healthy = 0) {
  constexpr int not_supported = 3;
  while (stand_in::setting("hang") == "closing" && name == "rows" && has_run()) pause();
  int found = healthy;
  if (number("only", device->index) == device->index) {
    if (const int error = number(name + "_error"); error != 0) return error;
    found = number(name, healthy);
    if (has_run()) found = number(name + "_after", found);
  }
  if (found < 0) return not_supported;
  *value = static_cast<Value>(found);
  return 0;
}

}  // namespace

extern "C" {

int nvmlDeviceGetTotalEccErrors(Device device, int type, int period, unsigned long long* count) {
  return reading(device,
                 std::string(period == lifetime ? "lifetime_" : "") +
                     (type == corrected ? "corrected" : "uncorrected"),
                 count);
}

int nvmlDeviceGetSramEccErrorStatus(Device device, SramErrors* status) {
  return reading(device, "sram", &status->threshold_exceeded);
}

int nvmlDeviceGetRemappedRows(Device device, unsigned* corrected_rows, unsigned* uncorrected_rows,
                              unsigned* pending, unsigned* failed) {
  *corrected_rows = 0;
  reading(device, "rows", uncorrected_rows);
  reading(device, "rows_failed", failed);
  return reading(device, "rows_pending", pending);
}

int nvmlDeviceGetRetiredPages(Device device, int /*cause*/, unsigned* count,
                              unsigned long long* /*addresses*/) {
  const int code = reading(device, "pages", count, -1);
  return code == 0 && *count > 0 ? insufficient_size : code;
}

int nvmlDeviceGetUnrepairableMemoryFlag_v1(Device device, unsigned* flag) {
  return reading(device, "unrepairable", flag);
}

int nvmlDeviceGetPersistenceMode(Device device, unsigned* mode) {
  return reading(device, "persistence", mode, 1);
}

int nvmlDeviceValidateInforom(Device device) {
  int code = 0;
  reading(device, "inforom", &code);
  return code;
}

int nvmlDeviceGetTemperature(Device device, int /*sensor*/, unsigned* degrees) {
  return reading(device, "temperature", degrees, 40);
}

int nvmlDeviceGetTemperatureThreshold(Device device, int /*which*/, unsigned* degrees) {
  return reading(device, "max_temperature", degrees, 87);
}

int nvmlDeviceGetUtilizationRates(Device device, Utilization* rates) {
  return reading(device, "utilization", &rates->gpu_percent);
}

int nvmlDeviceGetPcieReplayCounter(Device device, unsigned* count) {
  return reading(device, "replays", count);
}

int nvmlDeviceGetNvLinkState(Device device, unsigned link, unsigned* active) {
  constexpr unsigned links = 18;
  unsigned up = 0;
  reading(device, "nvlinks", &up, links);
  *active = link < up ? 1 : 0;
  return link < links ? 0 : 2;
}

int nvmlDeviceGetGpuFabricInfoV(Device device, Fabric* info) {
  constexpr int wrong_version = 25;
  if (info->version != version_of<Fabric>(2) &&
      reading(device, "fabric_summary", &reinterpret_cast<FabricWithSummary*>(info)->summary, -1) !=
          0)
    return wrong_version;
  reading(device, "fabric_status", &info->basic.status);
  reading(device, "fabric_health", &info->health_mask);
  return reading(device, "fabric", &info->basic.state, 3);
}

int nvmlDeviceGetFieldValues(Device device, int /*count*/, FieldValue* field) {
  field->type = unsigned_int_type;
  field->code = 3;
  if (field->id == recovery_action_field) field->code = reading(device, "recovery", &field->value);
  if (field->id == switch_links_field) field->code = reading(device, "switch_links", &field->value);
  if (field->id == recovery_events_field)
    field->code = reading(device, "recovery_events", &field->value, -1);
  if (field->id == link_error_fields.front())
    field->code = reading(device, "link_errors", &field->value, -1);
  if (field->id == c2c_links_field) field->code = reading(device, "c2c_links", &field->value, -1);
  if (field->id == c2c_speed_field)
    field->code = reading(device, "c2c_mb_s", &field->value, 44'712);
  if (field->id == c2c_state_field) {
    field->code = 0;
    field->value = static_cast<int>(field->scope) < number("c2c_down") ? 0 : 1;
  }
  if (field->id == all_recoveries_field)
    field->code = reading(device, "link_recoveries", &field->value);
  return 0;
}

int nvmlEventSetCreate(EventSet* /*events*/) {
  return number("events_error");
}

int nvmlDeviceRegisterEvents(Device /*device*/, unsigned long long /*types*/, EventSet /*events*/) {
  return 0;
}

int nvmlEventSetWait(EventSet /*events*/, Event* event, unsigned /*milliseconds*/) {
  static bool told = false;
  if (told || number("xid") == 0) return timeout;
  told = true;
  *event = {.device = stand_in::device_at(number("only")),
            .type = xid_event,
            .data = static_cast<unsigned>(number("xid"))};
  return 0;
}
}
