"""Settings of the operator's console."""

from pathlib import Path

from pydantic import Field

from yolo_bev_ros.settings.section import Section


class ConsoleSettings(Section):
    enabled: bool = False
    """Serve the operator's web page."""
    host: str = "127.0.0.1"
    """The address to listen on. Any but loopback needs a token."""
    port: int = Field(8080, ge=0, le=65535)
    """If it is taken, the next free port is used. 0 takes any free port."""
    token_file: Path | None = None
    """A file that holds the token. Unset, it comes from YOLO_BEV_CONSOLE_TOKEN in the environment."""
    host_names: str = ""
    """DNS names, separated by commas, by which browsers reach this machine, besides its own name."""
    max_clients: int = Field(16, ge=1, le=256)
    """How many pages may be open at once."""
    chart_file: Path | None = None
    """A raster MBTiles chart to draw under the search."""
    video_fps: float = Field(4.0, gt=0, le=30)
    """The most pictures a second that the page is sent."""
    video_width_px: int = Field(640, ge=160, le=3840)
    """The widest picture that the page is sent."""
