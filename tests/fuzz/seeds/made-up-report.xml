<?xml version="1.0" ?>
<!DOCTYPE nvidia_smi_log SYSTEM "nvsmi_device_v12.dtd">
<nvidia_smi_log>
  <timestamp>Fri Jul  3 22:11:09 2026</timestamp>
  <driver_version>580.95.05</driver_version>
  <attached_gpus>1</attached_gpus>
  <gpu id="00000000:3B:00.0">
    <product_name>Made-up GPU</product_name>
    <uuid>GPU-made-up</uuid>
    <pci><pci_device_id>233010DE</pci_device_id></pci>
    <clocks_event_reasons>
      <clocks_event_reason_sw_power_cap>Active</clocks_event_reason_sw_power_cap>
    </clocks_event_reasons>
    <ecc_errors><volatile>
      <sram_correctable>2</sram_correctable><dram_correctable>3</dram_correctable>
    </volatile></ecc_errors>
    <retired_pages><pending_retirement>N/A</pending_retirement></retired_pages>
    <remapped_rows><remapped_row_pending>No</remapped_row_pending></remapped_rows>
    <temperature><gpu_temp>52 C</gpu_temp></temperature>
    <gpu_power_readings><current_power_limit>700.00 W</current_power_limit></gpu_power_readings>
    <processes></processes>
  </gpu>
</nvidia_smi_log>
