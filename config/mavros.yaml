# ArduPilot or PX4 through MAVROS. docs/drones.md lists the topics.
/**:
  ros__parameters:
    inputs.autopilot: mavros
    # MAVROS carries no pictures: name the camera's topic if it is not camera/image or camera/image_raw.
    # inputs.image_topic: /main_camera/image_raw
    # With no MAVLink gimbal, give the camera's tilt on the airframe (-90 is straight down).
    # camera.mount_pitch_deg: -90.0
