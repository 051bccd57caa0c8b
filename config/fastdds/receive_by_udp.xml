<?xml version="1.0" encoding="UTF-8"?>
<!-- The node's default where the kernel allows large socket buffers. A publisher's default shared memory holds
     a twelfth of a raw 1080p frame, and a subscriber cannot enlarge it; its own UDP buffer it can. -->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>shared_memory</transport_id>
        <type>SHM</type>
        <segment_size>8388608</segment_size>
      </transport_descriptor>
      <transport_descriptor>
        <transport_id>udp</transport_id>
        <type>UDPv4</type>
        <receiveBufferSize>33554432</receiveBufferSize>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="receive_by_udp" is_default_profile="true">
      <rtps>
        <useBuiltinTransports>false</useBuiltinTransports>
        <userTransports>
          <transport_id>shared_memory</transport_id>
          <transport_id>udp</transport_id>
        </userTransports>
        <defaultUnicastLocatorList><locator><udpv4/></locator></defaultUnicastLocatorList>
      </rtps>
    </participant>
  </profiles>
</dds>
