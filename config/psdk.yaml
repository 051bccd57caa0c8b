# A DJI aircraft through psdk_ros2. docs/drones.md lists the topics.
/**:
  ros__parameters:
    inputs.autopilot: psdk
    # The driver publishes no CameraInfo: give the lens here, or as camera.calibration_file.
    # camera.horizontal_fov_deg: 70.0
    # Its stamps are the time of arrival, so pictures are stamped late by the camera's latency.
    # camera.delay_s: 0.2
