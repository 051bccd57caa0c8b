"""Settings of the search for boxes."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from yolo_bev_ros.settings.section import Section


class DetectionSettings(Section):
    model: Path | None = None
    """A model file from `yolo-bev train` or `export`, or an Ultralytics .onnx. Unset, the shipped model."""
    class_map: str = ""
    """What an Ultralytics model's classes mean, where their names do not say: mob=person, ship=boat, bird=ignore."""
    search: Literal["cascade", "whole", "sliced"] = "cascade"
    """cascade: magnified windows where the lookout points; whole: one pass over the shrunken frame; sliced: tiles."""
    runtime: Literal["auto", "openvino", "onnxruntime", "gpu", "cuda", "tensorrt"] = "auto"
    """auto takes the fastest that works; openvino and onnxruntime use the CPU; gpu is tensorrt or cuda, or an error."""
    precision: Literal["auto", "fp32"] = "auto"
    """auto is fp16 on a GPU, and the model's int8 networks on an x86-64 CPU."""
    threads: int = Field(0, ge=0, le=256)
    """CPU threads for the networks; 0 is one for each core, up to 8."""
    min_score: float = Field(0.25, ge=0.01, le=1)
    """Boxes that score less are dropped."""
    min_lead_score: float = Field(0.5, ge=0.05, lt=1)
    """How sure the lookout must be for a place to get a window. Lower is slower, and finds fainter things."""
    verifier: bool = True
    """Whether a network pretrained on COCO gives a second opinion on what may be a person."""
    verifier_cpu_share: float = Field(0.2, gt=0, le=1)
    """The share of one core that the verifier may use on video."""
    verifier_folder: Path | None = None
    """A verifier from `yolo-bev rebuild`. Unset, the shipped one."""
    window_budget: int = Field(16, ge=1, le=4096)
    """Mean windows per search; a fast video's ten searches a second get half. Tracked contacts always get theirs."""
    whole_side_px: int = Field(640, ge=64, le=4096)
    """The longer side to which the whole search shrinks a frame."""
    slice_side_px: int = Field(640, ge=128, le=2048, multiple_of=32)
    """The side of a tile in the sliced search."""
