"""Starts the real node on loopback, and publishes to it, listens to it and calls it. For the demo, tests and trials."""

import os
import random
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import rclpy
import yaml
from ament_index_python.packages import get_package_prefix
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from yolo_bev_ros.message_types import Message, deserialize, serialize
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.ros.player import Player
from yolo_bev_ros.ros.services import SERVICE_TYPES
from yolo_bev_ros.ros.transport import keep_freed_memory, loopback_environment
from yolo_bev_ros.ros.wire import qos, ros_type, subscribe

Value = TypeVar("Value")
TIMEOUT_S = 60.0
MATCHING_S = 0.1


class Inbox(list[Message]):
    """The messages of one topic, as they come."""

    def __init__(self, type_name: str) -> None:
        self._type_name = type_name
        self.arrivals_s: list[float] = []
        """On the wall clock."""

    def receive(self, cdr: bytes) -> None:
        self.arrivals_s.append(time.time())
        self.append(deserialize(cdr, self._type_name))


class Harness:
    """A context manager. It takes a ROS domain of its own unless given one, and has an incident log of its own."""

    def __init__(self, namespace: str = "/", domain: int | None = None, default_dds: bool = False) -> None:
        """With `default_dds`, it and the node use every interface, as on a ship: give them a network namespace."""
        os.environ.update(loopback_environment())
        if default_dds:
            for name in loopback_environment():
                del os.environ[name]
        keep_freed_memory()
        self.namespace, self._domain = namespace, _free_domain() if domain is None else domain
        self._cleanup = ExitStack()
        self.folder = Path(self._cleanup.enter_context(TemporaryDirectory(prefix="yolo-bev-")))
        self._log = self.folder / "node.log"
        self._log.touch()
        self.environment = {**os.environ, "ROS_DOMAIN_ID": str(self._domain), "XDG_STATE_HOME": str(self.folder)}
        self.environment["ROS_LOG_DIR"] = str(self.folder)
        self.launcher: Sequence[str] = ()
        """A command that ends by becoming the node, such as nsenter."""
        self.process: subprocess.Popen[bytes] | None = None
        self._join_ros()
        self.player = Player(self.node)
        self._diagnostics = self.listen(Output.DIAGNOSTICS)

    def __enter__(self) -> "Harness":
        return self

    def __exit__(self, *_: object) -> None:
        with self._cleanup:
            self.stop_node()

    def start_node(
        self, parameters: Mapping[str, Any] | None = None, arguments: Sequence[str] = (), show_log: bool = False
    ) -> None:
        """Returns once the node answers. `arguments` follow --ros-args, so they override `parameters`."""
        executable = Path(get_package_prefix("yolo_bev_ros")) / "lib/yolo_bev_ros/detect_node"
        command = [sys.executable, str(executable), "--ros-args", "-r", f"__ns:={self.namespace}"]
        if parameters:
            file = self.folder / "parameters.yaml"
            file.write_text(yaml.safe_dump({"/**": {"ros__parameters": dict(parameters)}}))
            command += ["--params-file", str(file)]
        self._diagnostics.clear()
        with self._log.open("wb") as log:
            output = None if show_log else log
            self.process = subprocess.Popen(
                [*self.launcher, *command, *arguments], env=self.environment, stdout=output, stderr=subprocess.STDOUT
            )
        self.wait_for(lambda: self.check("inputs"))

    def stop_node(self, signal_number: int = signal.SIGINT) -> int | None:
        """Its exit status."""
        process, self.process = self.process, None
        if process is None:
            return None
        shared_memory = _shared_memory_of(process.pid)
        process.send_signal(signal_number)
        with suppress(subprocess.TimeoutExpired):
            process.wait(20)
        process.kill()
        process.wait()
        for path in shared_memory:
            path.unlink(missing_ok=True)
        return process.returncode

    @property
    def log(self) -> str:
        return self._log.read_text(errors="replace")

    def require_node(self) -> None:
        if self.process and self.process.poll() is not None:
            raise ChildProcessError(f"the node ended with status {self.process.returncode}\n{self.log}")

    def wait_for(self, condition: Callable[[], Value | None], timeout_s: float = TIMEOUT_S) -> Value:
        """The condition's first true value."""
        deadline_s = time.monotonic() + timeout_s
        while not (value := condition()):
            self.require_node()
            if time.monotonic() > deadline_s:
                raise TimeoutError(f"the node did not do what was awaited within {timeout_s:g} s\n{self.log}")
            time.sleep(0.02)
        return value

    def listen(self, output: Output) -> Inbox:
        inbox = Inbox(output.type_name)
        subscribe(self.node, output.topic, output.type_name, qos(latched=output.latched, depth=256), inbox.receive)
        return inbox

    def wait_until_heard(self, output: Output) -> None:
        """A topic that is not latched brings only what is published after this."""
        self.wait_for(lambda: self.node.count_publishers(self.node.resolve_topic_name(output.topic)))
        time.sleep(MATCHING_S)

    def check(self, name: str) -> Message | None:
        """The DiagnosticStatus of that name in the node's latest diagnostics."""
        ours = (each.status for each in reversed(self._diagnostics) if each.status[0].hardware_id == self.namespace)
        statuses: list[Message] = next(ours, [])
        return next((status for status in statuses if status.name.endswith(f": {name}")), None)

    def call(self, service: str, **fields: Any) -> Message:
        """`service` is a key of SERVICE_TYPES."""
        service_type = ros_type(SERVICE_TYPES[service])
        clients = [client for client in self.node.clients if client.srv_name == f"mob/{service}"]
        client = clients[0] if clients else self.node.create_client(service_type, f"mob/{service}")
        self.wait_for(client.service_is_ready)
        reply = client.call_async(service_type.Request(**fields))
        self.wait_for(reply.done)
        return reply.result()

    def publish(self, topic: str, message: Message) -> None:
        """A rosbags message. The topic is reliable unless `player.advertise` has said otherwise."""
        self.player.advertise(topic, message.__msgtype__)
        self.player.publish(topic, serialize(message))

    def connect(self, types: Mapping[str, str], reliable: bool = True) -> None:
        """Advertises these topics, and waits until the node has subscribed to each."""
        for topic, type_name in types.items():
            self.player.advertise(topic, type_name, reliable)
        self.wait_for(lambda: all(map(self.player.listeners, types)))

    def _join_ros(self) -> None:
        context = rclpy.Context()
        rclpy.init(args=[], context=context, domain_id=self._domain, signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node("harness", namespace=self.namespace, context=context)
        executor, done = SingleThreadedExecutor(context=context), threading.Event()
        executor.add_node(self.node)

        def spin() -> None:
            while not done.is_set():
                executor.spin_once(timeout_sec=0.1)

        thread = threading.Thread(target=spin, name="harness", daemon=True)
        thread.start()
        for step in reversed((done.set, thread.join, self.node.destroy_node, context.try_shutdown)):
            self._cleanup.callback(step)


def _shared_memory_of(process_id: int) -> list[Path]:
    """A killed node leaves its Fast DDS segments behind. It holds a lock file open for each."""
    with suppress(OSError):
        opened = [link.resolve() for link in Path(f"/proc/{process_id}/fd").iterdir()]
        locks = [path for path in opened if re.fullmatch(r"/dev/shm/fast(?:rtps|dds)_[0-9a-f]+_el", str(path))]
        return [*locks, *(lock.with_name(lock.name.removesuffix("_el")) for lock in locks)]
    return []


def _free_domain() -> int:
    for domain in random.SystemRandom().sample(range(20, 100), 80):
        first_discovery_port = 7410 + 250 * domain
        with socket.socket(type=socket.SOCK_DGRAM) as probe, suppress(OSError):
            probe.bind(("127.0.0.1", first_discovery_port))
            return domain
    raise OSError("every ROS domain on this machine is in use")
