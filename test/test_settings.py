from pathlib import Path

import pytest

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.settings import Settings, declared, load_settings, salvage_settings
from yolo_bev_ros.settings.reference import reference_page


def test_every_setting_is_described():
    assert [name for name, field in declared().items() if not field.description] == []


@pytest.mark.parametrize(
    "text",
    [
        "/**:\n  ros__parameters:\n    use_sim_time: true\n    position:\n      deck_height_m: 12\n",
        "drone:\r\n  detect:\r\n    ros__parameters:\r\n      position.deck_height_m: '12.0'\r\n",
        "\ufeffposition: {deck_height_m: 1.2e1}",
    ],
)
def test_a_parameter_file_is_read_in_any_of_its_shapes(tmp_path, text):
    (path := tmp_path / "ship.yaml").write_bytes(text.encode())
    assert load_settings(path).position.deck_height_m == 12


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("position: {deck_height_m: '12,5'}", "position.deck_height_m: .*number"),
        ("position: {deck_height_m: .nan}", "position.deck_height_m"),
        ("position: {deck_height_m: 1:30}", "position.deck_height_m: .*number"),
        ("deck_height_m: 12", "did you mean position.deck_height_m"),
        ("search: {wind_speed_mps: 5}", "give both"),
        ("a: {ros__parameters: {camera.delay_s: 1}}\nb: {ros__parameters: {camera.delay_s: 2}}", "two different"),
        ("camera:\n  delay_s: 1\ncamera:\n  mount_yaw_deg: 2", "camera is given twice"),
        ("camera:\n\tdelay_s: 1", "line 2"),
    ],
)
def test_a_wrong_file_names_the_cause(tmp_path, text, cause):
    (path := tmp_path / "ship.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_settings(path)


@pytest.mark.parametrize("bearing", ["045", "070", "090", "008", "000", "045.0"])
def test_leading_zeros_are_not_octal(tmp_path, bearing):
    text = f"search: {{wind_from_deg: {bearing}, wind_speed_mps: 5}}\nship: {{mmsi: 002320001}}"
    (path := tmp_path / "ship.yaml").write_text(text)
    settings = load_settings(path)
    assert (settings.search.wind_from_deg, settings.ship.mmsi) == (float(bearing), 2_320_001)


def test_salvage_keeps_the_right_values_and_names_each_wrong_one():
    settings, problems = salvage_settings({"camera.delay_s": -1, "camera.mount_yaw_deg": 90, "camera.delay": 1})
    assert (settings.camera.delay_s, settings.camera.mount_yaw_deg) == (Settings().camera.delay_s, 90)
    assert sorted(problem.split(":")[0] for problem in problems) == ["camera.delay", "camera.delay_s"]


def test_the_parameter_reference_is_current():
    page = Path(__file__).parents[1] / "docs/parameters.md"
    assert page.read_text() == reference_page(), "run: yolo-bev parameters > docs/parameters.md"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: 2024-13-45", "month"),
        ("a:\n" + "- " * 1000, "nested too deeply"),
        ("a: &a {b: *a}", "over 300,000 values"),
        ("a0: &a0 [0]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "over 300,000 values"),
    ],
    ids=["date", "depth", "loop", "aliases"],
)
def test_yaml_that_would_crash_or_hang_the_reader_is_refused(tmp_path, text, cause):
    (path := tmp_path / "ship.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_settings(path)
