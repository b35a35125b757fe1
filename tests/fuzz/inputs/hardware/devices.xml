<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" os_index="0" cpuset="0xff" complete_cpuset="0xff" nodeset="0x3" complete_nodeset="0x3" allowed_cpuset="0xff" allowed_nodeset="0x3">
    <object type="Package" os_index="0" cpuset="0xf" complete_cpuset="0xf" nodeset="0x1" complete_nodeset="0x1">
      <object type="NUMANode" os_index="0" cpuset="0xf" complete_cpuset="0xf" nodeset="0x1" complete_nodeset="0x1"/>
      <object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
      <object type="PU" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x1" complete_nodeset="0x1"/>
      <object type="PU" os_index="2" cpuset="0x4" complete_cpuset="0x4" nodeset="0x1" complete_nodeset="0x1"/>
      <object type="PU" os_index="3" cpuset="0x8" complete_cpuset="0x8" nodeset="0x1" complete_nodeset="0x1"/>
      <object type="PCIDev" pci_busid="0000:01:00.0" pci_type="0200 [14e4:165f] [0000:0000] 00" pci_link_speed="1">
        <object type="OSDev" name="eno1" osdev_type="2"></object>
      </object>
      <object type="PCIDev" pci_busid="0000:02:00.0" pci_type="0300 [1a03:2000] [0000:0000] 00" pci_link_speed="1">
      </object>
      <object type="PCIDev" pci_busid="0000:03:00.0" pci_type="0207 [15b3:1019] [0000:0000] 00" pci_link_speed="16">
        <object type="OSDev" name="ib0" osdev_type="2"></object>
        <object type="OSDev" name="mlx5_0" osdev_type="3"><info name="Port1State" value="4"/></object>
      </object>
      <object type="PCIDev" pci_busid="0000:03:00.1" pci_type="0207 [15b3:1019] [0000:0000] 00" pci_link_speed="16">
        <object type="OSDev" name="ib1" osdev_type="2"></object>
        <object type="OSDev" name="mlx5_1" osdev_type="3"><info name="Port1State" value="4"/></object>
      </object>
      <object type="PCIDev" pci_busid="0000:c1:00.0" pci_type="0302 [10de:1db1] [0000:0000] 00" pci_link_speed="16">
        <object type="OSDev" name="cuda2" osdev_type="5"></object>
        <object type="OSDev" name="nvml2" osdev_type="1"></object>
      </object>
      <object type="PCIDev" pci_busid="0000:c2:00.0" pci_type="0302 [10de:1db1] [0000:0000] 00" pci_link_speed="16">
      </object>
    </object>
    <object type="Package" os_index="1" cpuset="0xf0" complete_cpuset="0xf0" nodeset="0x2" complete_nodeset="0x2">
      <object type="NUMANode" os_index="1" cpuset="0xf0" complete_cpuset="0xf0" nodeset="0x2" complete_nodeset="0x2"/>
      <object type="PU" os_index="4" cpuset="0x10" complete_cpuset="0x10" nodeset="0x2" complete_nodeset="0x2"/>
      <object type="PU" os_index="5" cpuset="0x20" complete_cpuset="0x20" nodeset="0x2" complete_nodeset="0x2"/>
      <object type="PU" os_index="6" cpuset="0x40" complete_cpuset="0x40" nodeset="0x2" complete_nodeset="0x2"/>
      <object type="PU" os_index="7" cpuset="0x80" complete_cpuset="0x80" nodeset="0x2" complete_nodeset="0x2"/>
      <object type="PCIDev" pci_busid="0000:41:00.0" pci_type="0302 [10de:1db1] [0000:0000] 00" pci_link_speed="16">
      </object>
      <object type="PCIDev" pci_busid="0000:42:00.0" pci_type="0380 [1002:7408] [0000:0000] 00" pci_link_speed="16">
      </object>
      <object type="PCIDev" pci_busid="0000:81:00.0" pci_type="0200 [17db:0501] [0000:0000] 00" pci_link_speed="32">
        <object type="OSDev" name="hsn0" osdev_type="2"></object>
        <object type="OSDev" name="cxi0" osdev_type="2"></object>
      </object>
      <object type="PCIDev" pci_busid="0000:82:00.0" pci_type="0207 [15b3:1019] [0000:0000] 00" pci_link_speed="16">
        <object type="OSDev" name="mlx5_2" osdev_type="3"><info name="Port1State" value="1"/></object>
      </object>
      <object type="PCIDev" pci_busid="0000:83:00.0" pci_type="0200 [15b3:1015] [0000:0000] 00" pci_link_speed="8">
        <object type="OSDev" name="eth2" osdev_type="2"></object>
        <object type="OSDev" name="mlx5_3" osdev_type="3"><info name="Port1State" value="4"/></object>
      </object>
    </object>
  </object>
</topology>
