"""Records as messages, with no ROS."""

import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Transformer
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

from yolo_bev_ros.geo.earth import displaced
from yolo_bev_ros.message_types import deserialize, make, seconds, serialize, stamp, typestore
from yolo_bev_ros.outputs.messages import Output, SituationMessages, alert_message
from yolo_bev_ros.records import (
    Alert,
    AlertState,
    ContactState,
    EventKind,
    Origin,
    Position,
    SearchPlan,
    Ship,
    Situation,
)

NEAR_THE_POLE = Position(80.0, 179.9999, 4, 9, 1)
ALERT = Alert("0badcafe", Origin.LIVE, AlertState.ACTIVE, 10.0, 11.0, 12.0, NEAR_THE_POLE, 0.9, selected=True)


def situation_with(alert):
    waypoints = (alert.position.lat_lon, displaced(alert.position, 300, -200)) if alert else ()
    plan = SearchPlan(alert.id, "sector", waypoints, 50.0, 40.0) if alert else None
    ship = Ship(*displaced(ALERT.position, -100, 50), None)
    return Situation(12.0, Origin.LIVE, (alert,) if alert else (), (), None, ship, (), False, False, (), plan, ())


def sent(messages, situation):
    return {output: deserialize(serialize(each), output.type_name) for output, each in messages.messages(situation)}


def on_earth(tf, point):
    transform = tf.transforms[0].transform
    turn, shift = transform.rotation, transform.translation
    centred = Rotation.from_quat((turn.x, turn.y, turn.z, turn.w)).apply((point.x, point.y, point.z))
    return Transformer.from_crs("EPSG:4978", "EPSG:4979").transform(*(centred + np.array((shift.x, shift.y, shift.z))))[
        :2
    ]


def test_released_messages_never_change():
    """Bags hold them. A new field needs a new type."""
    released = json.loads(Path(__file__).with_name("released_message_hashes.json").read_text())
    assert {name: typestore().hash_rihs01(name) for name in released} == released


def test_standard_outputs_have_the_same_layout_on_humble():
    humble = get_typestore(Stores.ROS2_HUMBLE)
    standard = {output.type_name for output in Output} & humble.types.keys()
    assert len(standard) == 9
    assert {name: humble.hash_rihs01(name) for name in standard} == {n: typestore().hash_rihs01(n) for n in standard}


@pytest.mark.parametrize(
    ("name", "prefix", "values"),
    [
        ("MobAlert", "STATE", AlertState),
        ("MobAlert", "EVENT", EventKind),
        ("MobAlert", "ORIGIN", Origin),
        ("Contact", "STATE", ContactState),
    ],
)
def test_every_constant_is_one_of_our_values(name, prefix, values):
    message_type = typestore().types[f"yolo_bev_ros/msg/{name}"]
    constants = {key: value for key, value in vars(message_type).items() if key.startswith(f"{prefix}_")}
    assert len(constants) >= 4
    assert constants.items() <= {f"{prefix}_{value.name}": value.value for value in values}.items()


def test_every_type_can_be_made_empty():
    for name in typestore().types:
        assert deserialize(serialize(make(name)), name).__msgtype__ == name


@given(st.floats(0, 2**31 - 2))
def test_stamps_keep_the_time(time_s):
    assert 0 <= stamp(time_s).nanosec < 10**9
    assert seconds(stamp(time_s)) == pytest.approx(time_s, abs=3e-7)


def test_an_unknown_position_is_never_zero_zero():
    position = alert_message(replace(ALERT, position=None)).position
    assert not position.known
    assert np.isnan([position.latitude_deg, position.longitude_deg, *position.covariance]).all()


def test_the_path_and_the_markers_land_on_their_places_across_the_antimeridian():
    situation = situation_with(ALERT)
    messages = sent(SituationMessages(), situation)
    waypoint = on_earth(messages[Output.TF], messages[Output.SEARCH_PATH].poses[1].pose.position)
    assert waypoint == pytest.approx(situation.search_plan.waypoints[1], abs=1e-6)
    dot = next(marker for marker in messages[Output.MARKERS].markers if marker.ns == "alerts")
    assert on_earth(messages[Output.TF_STATIC], dot.pose.position) == pytest.approx(ALERT.position.lat_lon, abs=1e-6)
    assert messages[Output.DATUM].position_covariance[[0, 1, 3, 4]].tolist() == [4, 1, 1, 9]


def test_the_map_follows_the_ship():
    messages, situation = SituationMessages(), situation_with(None)
    moved = [replace(situation, ship=Ship(*displaced(situation.ship, 0, north_m), None)) for north_m in (0, 9e3, 2e4)]
    assert [Output.TF_STATIC in sent(messages, each) for each in moved] == [True, False, True]


def test_the_datum_and_the_plan_are_withdrawn_once():
    messages = SituationMessages()
    assert Output.DATUM not in sent(messages, situation_with(None))
    assert "TEST" not in str(sent(messages, situation_with(ALERT)))
    closed = sent(messages, situation_with(None))
    assert closed[Output.DATUM].status.status == -1 and math.isnan(closed[Output.DATUM].latitude)
    assert closed[Output.SEARCH_PLAN].waypoints == closed[Output.SEARCH_PATH].poses == []
    assert not {Output.DATUM, Output.SEARCH_PLAN} & sent(messages, situation_with(None)).keys()


def test_possible_contacts_go_out_with_their_pictures_when_the_list_changes():
    messages, quiet = SituationMessages(), situation_with(None)
    possible = replace(ALERT, state=AlertState.POSSIBLE, chip_jpeg=b"picture")
    situations = [quiet, *[replace(quiet, possible_contacts=(possible,))] * 2, quiet]
    empty, one, unchanged, emptied = (sent(messages, each).get(Output.POSSIBLE_CONTACTS) for each in situations)
    assert (empty.contacts, unchanged, emptied.contacts) == ([], None, [])
    assert [(contact.id, bytes(contact.chip.data)) for contact in one.contacts] == [(ALERT.id, b"picture")]
