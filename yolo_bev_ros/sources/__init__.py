"""Where frames and telemetry come from: topics, bags, video and the simulator."""
