"""Links to the ship's systems. Each is off until it has an address."""

from collections.abc import Callable
from pathlib import Path

from pydantic import Field, ValidationInfo, field_validator

from yolo_bev_ros.addresses import is_indirect
from yolo_bev_ros.settings import endpoints
from yolo_bev_ros.settings.section import Section

_ADDRESS_CHECKS: dict[str, Callable[[str], object]] = {
    "nmea_out": lambda address: endpoints.parse_endpoint(address, endpoints.NMEA_SCHEMES),
    "nmea_in": endpoints.parse_nmea_source,
    "signalk": lambda address: endpoints.checked_url(address, endpoints.SIGNALK_SCHEMES),
    "cot": lambda address: endpoints.parse_endpoint(address, endpoints.COT_SCHEMES),
    "webhook": lambda address: endpoints.checked_url(address, endpoints.WEBHOOK_SCHEMES),
}


class ShipSettings(Section):
    nmea_out: str | None = Field(default=None, repr=False)
    """Where NMEA 0183 alerts and heartbeats go: udp://HOST:PORT, tcp://HOST:PORT, tcp-server://HOST:PORT or
    serial:///dev/ttyUSB0?baud=4800."""
    nmea_in: str | None = Field(default=None, repr=False)
    """Where the ship's instruments, AIS and MOB alarms come from: an address as for nmea_out, or a log file."""
    nmea_talker: str = Field(default="II", pattern="^[A-OQ-Z][A-Z0-9]$")
    """The two letters that start each sentence; some plotters take TLL only from RA."""
    mmsi: int | None = Field(default=None, ge=1, le=999_999_999)
    """The ship's MMSI, for the MOB sentence and to leave her out of the AIS vessels."""
    signalk: str | None = Field(default=None, repr=False)
    """A Signal K server, such as ws://HOST:3000."""
    signalk_token_file: Path | None = None
    """A file holding a token with write access. Unset, YOLO_BEV_SIGNALK_TOKEN in the environment is used."""
    cot: str | None = Field(default=None, repr=False)
    """Where Cursor on Target events go, for TAK: udp://HOST:PORT, tcp://HOST:PORT or tls://HOST:PORT."""
    cot_type: str = Field(default="a-u-S", pattern="^[a-z](-[A-Za-z0-9.]{1,12}){1,12}$")
    """The events' type, which chooses the symbol; the default is an unknown on the sea's surface."""
    cot_certificate_file: Path | None = None
    """A PEM file with the client certificate and unencrypted key that a TAK server asks for over tls://."""
    webhook: str | None = Field(default=None, repr=False)
    """A URL to which each event is posted as JSON. For a secret one, write from-file:PATH or from-env:NAME."""
    webhook_token_file: Path | None = None
    """A file holding a bearer token. Unset, YOLO_BEV_WEBHOOK_TOKEN in the environment is used, if it is there."""
    webhook_update_s: float = Field(default=10.0, ge=0, le=86_400)
    """The time between position updates of one alert; changes of state go at once. 0 sends no updates."""
    webhook_heartbeat_s: float = Field(default=0.0, ge=0, le=86_400)
    """The time between posts that say whether the watch can see; a change goes at once. 0 sends none."""
    webhook_picture: bool = False
    """Add the picture of the person to changes of state."""
    ca_file: Path | None = None
    """A PEM file of certificates to trust for tls://, wss:// and https://, in place of the system's."""

    @field_validator(*_ADDRESS_CHECKS)
    @classmethod
    def _check_address(cls, address: str | None, info: ValidationInfo) -> str | None:
        address = (address or "").strip()
        if address and not is_indirect(address):
            _ADDRESS_CHECKS[info.field_name or ""](address)
        return address or None
