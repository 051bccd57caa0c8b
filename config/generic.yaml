# Any driver that publishes standard messages. docs/drones.md lists the topics.
/**:
  ros__parameters:
    inputs.autopilot: generic
    # For a camera fixed to the airframe, give its tilt (-90 is straight down). The attitude is then the airframe's.
    # camera.mount_pitch_deg: -90.0
