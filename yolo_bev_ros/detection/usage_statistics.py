"""Nothing leaves the ship unasked, but OpenVINO, NNCF and ONNX Runtime all report to their makers by default."""

import os
import sys


def switch_off_usage_statistics() -> None:
    """Call before importing any of them: they send their first report on import."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    # OpenVINO has no such switch. With its sender unimportable, it and NNCF use their own silent stand-ins.
    sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
