"""Bags in every form, written by libraries other than the reader under test."""

from mcap.writer import CompressionType, IndexType
from mcap.writer import Writer as McapWriter
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from yolo_bev_ros.message_types import serialize, typestore

MCAP_OPTIONS = {
    "mcap": {"compression": CompressionType.NONE},
    "mcap_zstd": {"compression": CompressionType.ZSTD},
    "mcap_lz4": {"compression": CompressionType.LZ4},
    "mcap_unchunked": {"use_chunking": False},
    "mcap_unindexed": {"index_types": IndexType.NONE, "use_statistics": False, "use_summary_offsets": False},
}
ROS1_FORMS = ("ros1", "ros1_bz2", "ros1_lz4")
FOLDER_FORMS = ("sqlite", "sqlite_zstd_file", "sqlite_zstd_message", "folder_mcap", "folder_mcap_zstd_file")
FORMS = (*MCAP_OPTIONS, *ROS1_FORMS, *FOLDER_FORMS)
CHUNK_BYTES = 50_000


def write_bag(folder, form, messages, store=None):
    """`messages` are (topic, time in seconds, message). Gives the path that a user would open."""
    rows = [(topic, round(time_s * 1000) * 10**6, message) for topic, time_s, message in messages]
    types = {topic: message.__msgtype__ for topic, _, message in rows}
    if form in MCAP_OPTIONS:
        return _write_mcap(folder / "flight.mcap", MCAP_OPTIONS[form], types, rows)
    if form in ROS1_FORMS:
        return _write_ros1(folder / "flight.bag", form.partition("_")[2], types, rows)
    return _write_folder(folder / "flight", form, types, rows, store or typestore())


def _write_mcap(path, options, types, rows):
    with path.open("wb") as file:
        writer = McapWriter(file, chunk_size=CHUNK_BYTES, **options)
        writer.start("ros2")
        channels = {}
        for topic, type_name in types.items():
            definition, _ = typestore().generate_msgdef(type_name, ros_version=2)
            schema = writer.register_schema(type_name, "ros2msg", definition.encode())
            channels[topic] = writer.register_channel(topic, "cdr", schema)
        for topic, time_ns, message in rows:
            writer.add_message(channels[topic], time_ns, serialize(message), time_ns)
        writer.finish()
    return path


def _write_ros1(path, compression, types, rows):
    noetic, writer = get_typestore(Stores.ROS1_NOETIC), rosbag1.Writer(path)
    writer.chunk_threshold = CHUNK_BYTES
    if compression:
        writer.set_compression(writer.CompressionFormat[compression.upper()])
    with writer:
        connections = {topic: writer.add_connection(topic, name, typestore=noetic) for topic, name in types.items()}
        for topic, time_ns, message in rows:
            writer.write(connections[topic], time_ns, typestore().cdr_to_ros1(serialize(message), types[topic]))
    return path


def _write_folder(path, form, types, rows, store):
    plugin = rosbag2.StoragePlugin.MCAP if "mcap" in form else rosbag2.StoragePlugin.SQLITE3
    writer = rosbag2.Writer(path, version=9, storage_plugin=plugin)
    if "zstd" in form:
        writer.set_compression(rosbag2.CompressionMode[form.split("_")[-1].upper()], rosbag2.CompressionFormat.ZSTD)
    with writer:
        connections = {topic: writer.add_connection(topic, name, typestore=store) for topic, name in types.items()}
        for topic, time_ns, message in rows:
            writer.write(connections[topic], time_ns, store.serialize_cdr(message, types[topic]))
    return path
