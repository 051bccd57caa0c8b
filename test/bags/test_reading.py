import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing, suppress

import numpy as np
import pytest
from bags.writing import FORMS, write_bag
from messages.making import bgr_image, camera_info, compressed, fix, jpeg, settings_with
from rosbags import rosbag1
from rosbags.typesys import Stores, get_typestore

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.message_types import serialize, typestore
from yolo_bev_ros.outputs.bag_writer import BagWriter
from yolo_bev_ros.records import Calibration, Fix, Frame
from yolo_bev_ros.sources.bags import BagRecords, open_bag

PICTURES = np.random.default_rng(0).integers(1, 256, (60, 50, 60, 3), np.uint8)
FLIGHT = [("/camera/camera_info", 99.0, camera_info(99.0, 60, 50, 80.0))] + [
    row
    for second, pixels in enumerate(PICTURES, 100)
    for row in (("/fix", second, fix(second, 50 + second / 1e4)), ("/camera/image", second + 0.5, bgr_image(pixels)))
]


def as_recorded(rows):
    return [(topic, round(time_s * 1e9), serialize(message)) for topic, time_s, message in rows]


def files_in(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def read(path):
    """The messages and the problems. No file may change or appear, even while the bag is open."""
    folder = path if path.is_dir() else path.parent
    before = files_in(folder)
    with open_bag(path) as bag:
        messages = [(topic, time_ns, bytes(data)) for topic, time_ns, data in bag.messages()]
        assert files_in(folder) == before
    assert files_in(folder) == before
    return messages, " ".join(bag.problems)


def storage_file(path):
    return path if path.is_file() else next(file for file in path.iterdir() if file.suffix != ".yaml")


def test_every_sample_gives_its_expected_values(shared):
    folder = shared / "data/formats/bags"
    for name, expected in json.loads((folder / "expected.json").read_text())["bags"].items():
        messages, problems = read(folder / name)
        listed = expected.get("metadata_topics", {})
        counts = expected.get("stored_counts") or {topic: details["count"] for topic, details in listed.items()}
        assert (Counter(topic for topic, _, _ in messages), problems) == (Counter(counts), ""), name
        assert [message[1] for message in messages] == sorted(message[1] for message in messages), name
        with open_bag(folder / name) as bag:
            for topic, details in listed.items():
                assert bag.topics[topic].count == details["count"], name
                assert bag.topics[topic].type_name.replace("/msg/", "/") == details["type"].replace("/msg/", "/")


def test_samples_decode_by_the_standards_definitions_or_their_own(shared):
    folder = shared / "data/formats/bags"
    with open_bag(folder / "v4_sqlite3_zstd_message") as bag:
        assert bag.decode(next(bag.messages({"/topic"}))).data.startswith("Hello")
        assert (bag.topics["/rosout"].latched, bag.topics["/topic"].latched) == (True, False)
    with open_bag(folder / "v7_sqlite3_cdr_test") as bag:
        assert bag.decode(next(bag.messages({"/test_topic"}))).int32_value == 123
    with open_bag(folder / "v5_sqlite3_images") as bag:
        assert [frame.image.shape for frame in BagRecords(bag, settings_with())] == [(2, 2, 3)] * 3
    with (
        open_bag(folder / "bare/only_topics.mcap") as bag,
        pytest.raises(InputError, match=r"(?s)no image topic.*7 messages"),
    ):
        BagRecords(bag, settings_with())


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_messages_in_order_of_time_even_if_written_topic_by_topic(tmp_path, form):
    (plain := tmp_path / "plain").mkdir()
    name = write_bag(plain, form, sorted(FLIGHT, key=lambda row: row[0])).name
    assert read(plain.rename(tmp_path / "50% done? #1 é") / name) == (as_recorded(FLIGHT), "")


@pytest.mark.parametrize("tail", [b"", bytes(70_000)], ids=["cut", "zero_filled"])
@pytest.mark.parametrize("form", FORMS)
def test_a_file_cut_short_gives_its_beginning_and_says_so(tmp_path, form, tail):
    path = write_bag(tmp_path, form, FLIGHT)
    file = storage_file(path)
    content = file.read_bytes()
    file.write_bytes(content[: int(len(content) * 0.7) // 4096 * 4096] + tail)
    messages, problems = read(path)
    assert "cut short" in problems
    assert len(messages) >= len(FLIGHT) * (0.3 if form.endswith("zstd_file") else 0.6)
    # In SQLite, a picture may lose its end and the small rows after it survive.
    assert messages[:-5] == as_recorded(FLIGHT)[: len(messages) - 5] and set(messages) <= set(as_recorded(FLIGHT))


@pytest.mark.parametrize("form", ["mcap", "mcap_zstd", "mcap_unchunked", "ros1", "ros1_lz4", "sqlite"])
def test_wherever_a_file_is_cut_no_message_is_invented(tmp_path, form):
    file, whole = storage_file(write_bag(tmp_path, form, FLIGHT[:30])), as_recorded(FLIGHT[:30])
    content = file.read_bytes()
    for size in [0, 5, 20, *np.random.default_rng(1).integers(0, len(content), 25), len(content) - 1]:
        file.write_bytes(content[:size])
        with suppress(InputError):
            messages, problems = read(file)
            assert set(messages) <= set(whole) and (problems or messages == whole), size


@pytest.mark.parametrize("form", ["mcap", "mcap_zstd", "mcap_unchunked", "ros1", "ros1_lz4", "sqlite"])
def test_damage_anywhere_is_never_a_traceback(tmp_path, form):
    file, random = storage_file(write_bag(tmp_path, form, FLIGHT[:8])), np.random.default_rng(2)
    content, counts = np.frombuffer(file.read_bytes(), np.uint8), []
    for _ in range(40):
        damaged = content.copy()
        damaged[random.integers(16, len(content), 30)] = random.integers(0, 256, 30)
        file.write_bytes(damaged)
        with suppress(InputError), open_bag(file) as bag:
            counts.append(len(list(BagRecords(bag, settings_with()))))
    assert counts and max(counts) <= 8


def test_a_damaged_chunk_loses_only_its_own_messages(tmp_path):
    path = write_bag(tmp_path, "mcap", FLIGHT)
    path.write_bytes(path.read_bytes().replace(PICTURES[30].tobytes()[:8], bytes(8)))
    messages, problems = read(path)
    assert "checksum" in problems
    assert len(FLIGHT) - 15 < len(messages) < len(FLIGHT) and messages[-1] == as_recorded(FLIGHT)[-1]


def test_rows_are_saved_from_a_database_whose_tree_is_lost(tmp_path):
    rows = [("/fix", second, fix(second)) for second in range(1, 20_000)]
    file = storage_file(write_bag(tmp_path, "sqlite", rows))
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 4])
    messages, _ = read(file)
    assert len(messages) > 4500 and messages == as_recorded(rows[: len(messages)])


def test_the_write_ahead_log_of_a_recorder_that_lost_power_is_read(tmp_path):
    file, crashed = storage_file(write_bag(tmp_path, "sqlite", FLIGHT[:21])), tmp_path / "crashed"
    with closing(sqlite3.connect(file, isolation_level=None)) as recorder:
        recorder.execute("PRAGMA journal_mode = WAL")
        for topic, time_ns, data in as_recorded(FLIGHT[21:41]):
            insert = "INSERT INTO messages (topic_id, timestamp, data) SELECT id, ?, ? FROM topics WHERE name = ?"
            recorder.execute(insert, (time_ns, data, topic))
        shutil.copytree(file.parent, crashed, ignore=shutil.ignore_patterns("metadata.yaml"))
    messages, problems = read(crashed)
    assert messages == as_recorded(FLIGHT[:41])
    assert "cut short" in problems and "no metadata.yaml" in problems


def test_a_ros1_recorder_that_never_closed_its_chunk(tmp_path):
    writer, noetic = rosbag1.Writer(tmp_path / "flight.bag"), get_typestore(Stores.ROS1_NOETIC)
    with writer:
        connection = writer.add_connection("/fix", "sensor_msgs/msg/NavSatFix", typestore=noetic)
        for _, time_ns, data in (fixes := as_recorded(FLIGHT[1::2])):
            writer.write(connection, time_ns, typestore().cdr_to_ros1(data, connection.msgtype))
        open_chunk = writer.chunks[-1].data.getvalue()
    content = bytearray((tmp_path / "flight.bag").read_bytes())
    start, index_field = content.index(open_chunk), content.index(b"index_pos=") + len("index_pos=")
    content[start - 4 : start], content[index_field : index_field + 8] = bytes(4), bytes(8)
    (tmp_path / "flight.bag.active").write_bytes(content[: start + len(open_chunk)] + b"\x26")
    messages, problems = read(tmp_path / "flight.bag.active")
    assert messages == fixes and "cut short" in problems


@pytest.mark.parametrize(("metadata", "said"), [(None, "no metadata.yaml"), (b"", "damaged"), (bytes(99), "damaged")])
def test_a_split_bag_needs_no_metadata_and_survives_an_empty_last_file(tmp_path, metadata, said):
    (folder := tmp_path / "split").mkdir()
    for part in range(11):
        write_bag(tmp_path, "mcap", FLIGHT[part * 11 : part * 11 + 11]).rename(folder / f"split_{part}.mcap")
    (folder / "split_11.mcap").touch()
    if metadata is not None:
        (folder / "metadata.yaml").write_bytes(metadata)
    messages, problems = read(folder)
    assert messages == as_recorded(FLIGHT)
    assert said in problems and "split_11.mcap cannot be read: it is empty" in problems


def test_a_missing_part_is_named_and_a_stray_copy_is_not_read(tmp_path, shared):
    folder = shutil.copytree(shared / "data/formats/bags/v4_mcap_split", tmp_path / "bag")
    (folder / "wbag_2.mcap").rename(folder / "wbag_2 (copy).mcap")
    messages, problems = read(folder / "metadata.yaml")
    assert 4000 < len(messages) < 6074 and problems == "wbag_2.mcap is listed in metadata.yaml but is missing"


def test_what_is_not_a_bag_is_named(tmp_path):
    write_bag(tmp_path, "sqlite", FLIGHT[:2])
    with pytest.raises(InputError, match="one of the bags inside it: flight"):
        open_bag(tmp_path)
    with pytest.raises(InputError, match="no such file"):
        open_bag(tmp_path / "gone.mcap")
    (tmp_path / "notes.db3").write_text("hello")
    with pytest.raises(InputError, match="not an MCAP, SQLite or ROS 1"):
        open_bag(tmp_path / "notes.db3")


def test_a_ros1_bag_gives_the_same_records(tmp_path):
    with open_bag(write_bag(tmp_path, "ros1", FLIGHT[:3])) as bag:
        lens, position, frame = BagRecords(bag, settings_with())
    assert lens == Calibration(99.0, 60, 50, 80, 80, 29.5, 24.5) and position == Fix(100, 50.01, -4, 90)
    assert np.array_equal(frame.image, PICTURES[0])


def test_bad_frames_are_skipped_and_counted_in_one_message(tmp_path):
    good = jpeg(PICTURES[0]).data
    rows = [("/eo", second, compressed(good[:900] if second % 2 else good, time_s=second)) for second in range(1, 7)]
    with open_bag(write_bag(tmp_path, "mcap", rows)) as bag:
        assert len(list(BagRecords(bag, settings_with()))) == 3
        assert bag.problems == [
            "/eo: 3 of its messages were skipped; the first: the JPEG image is cut short after 900 bytes"
        ]


def test_telemetry_recorded_just_after_a_picture_comes_before_it(tmp_path):
    rows = [("/eo", 1.0, jpeg(PICTURES[0])), ("/fix", 1.002, fix(1.0)), ("/fix", 1.2, fix(1.2))]
    with open_bag(write_bag(tmp_path, "mcap", rows)) as bag:
        assert [type(record) for record in BagRecords(bag, settings_with())] == [Fix, Frame, Fix]


def test_our_writer_leaves_a_whole_bag_even_when_interrupted_and_never_overwrites(tmp_path):
    with suppress(KeyboardInterrupt), BagWriter(tmp_path / "out") as writer:
        for topic, time_s, message in FLIGHT:
            writer.write(topic.lstrip("/"), time_s, message, latched=topic == "/fix")
        raise KeyboardInterrupt
    assert read(tmp_path / "out") == (as_recorded(FLIGHT), "")
    with open_bag(tmp_path / "out") as bag:
        assert [topic.latched for topic in bag.topics.values()] == [False, True, False]
    with pytest.raises(InputError, match="already exists"):
        BagWriter(tmp_path / "out")


@pytest.mark.parametrize("policy", ["2", "best_effort"])
def test_recorded_best_effort_is_known_in_either_spelling(tmp_path, policy):
    file = storage_file(write_bag(tmp_path, "sqlite", FLIGHT[:3]))
    with closing(sqlite3.connect(file)) as database, database:
        qos = f"- history: 3\n  depth: 0\n  reliability: {policy}\n  durability: 2"
        database.execute("UPDATE topics SET offered_qos_profiles = ? WHERE name = '/fix'", (qos,))
    with open_bag(file) as bag:
        assert [topic.reliable for topic in bag.topics.values()] == [True, False, True]


def test_unstamped_pictures_from_before_the_first_fix_are_on_its_clock(tmp_path):
    rows = [("/eo", 9000, jpeg(PICTURES[0], 0.0)), ("/fix", 9001, fix(51.0)), ("/eo", 9002, jpeg(PICTURES[0], 0.0))]
    with open_bag(write_bag(tmp_path, "mcap", rows)) as bag:
        assert [record.time_s for record in BagRecords(bag, settings_with())] == [50, 51, 52]


@pytest.mark.parametrize("form", ["mcap_zstd", "ros1_lz4", "sqlite"])
def test_a_raw_4k_picture(tmp_path, form):
    pixels = np.resize(PICTURES[0], (2160, 3840, 3))
    with open_bag(write_bag(tmp_path, form, [("/eo", 1, bgr_image(pixels))])) as bag:
        (frame,) = BagRecords(bag, settings_with())
    assert np.array_equal(frame.image, pixels)


@pytest.mark.parametrize("damaged", ["index", "picture"])
def test_one_bad_page_of_a_database_does_not_cost_the_rest_of_the_flight(tmp_path, damaged):
    file = storage_file(write_bag(tmp_path, "sqlite", FLIGHT))
    content = bytearray(file.read_bytes())
    with closing(sqlite3.connect(file)) as database:
        (index_page,) = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'timestamp_idx'").fetchone()
    page = index_page - 1 if damaged == "index" else content.index(PICTURES[5].tobytes()[2000:2020]) // 4096
    content[page * 4096 : (page + 1) * 4096] = bytes(4096)
    file.write_bytes(content)
    messages, problems = read(file)
    assert problems and len(messages) == len(FLIGHT) - (damaged == "picture")


@pytest.mark.parametrize("form", ["mcap", "mcap_unindexed", "ros1"])
def test_chunks_that_hold_no_wanted_topic_are_not_read(tmp_path, form):
    path = write_bag(tmp_path, form, FLIGHT)
    with open_bag(path) as bag:
        path.write_bytes(path.read_bytes()[:100_000].ljust(path.stat().st_size, b"\xff"))
        assert len(list(bag.messages({"/camera/camera_info"}))) == 1 and not bag.problems
