"""Real servers that stand in for cameras."""

import base64
import getpass
import hashlib
import http.server
import json
import signal
import socket
import subprocess
import threading
import time
from contextlib import closing, suppress

import av
import numpy as np

from isolation import program
from support import eventually, free_port
from thermogait.service.video_writer import VideoWriter

PASSWORD = "s3cr@t/#+ %41é"  # mediamtx takes none with a colon
CODECS = {
    "h264": ("libx264", "yuv420p", {"tune": "zerolatency", "g": "30", "preset": "veryfast"}),
    "h265": (
        "libx265",
        "yuv420p",
        {"tune": "zerolatency", "x265-params": "keyint=30:open-gop=0:log-level=none"},
    ),
    "mjpeg": (
        "mjpeg",
        "yuvj420p",
        {"huffman": "default", "force_duplicated_matrix": "1", "qmax": "4", "threads": "1"},
    ),
}


class Peer:
    """A server that can be killed, frozen and brought back."""

    def __init__(self, *command, port=None):
        self._command, self._port, self.process = command, port, None

    def __enter__(self):
        self.process = subprocess.Popen(
            self._command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        eventually(self._listening, 30)
        return self

    def _listening(self):
        if self._port is None:
            return time.sleep(0.3) or True
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def fail(self, how):
        self.__exit__() if how == "killed" else self.process.send_signal(signal.SIGSTOP)

    def recover(self):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGCONT)
        else:
            self.__enter__()


def gige_camera(*options):
    fake = program("arv-fake-gv-camera-0.8", "Debian's aravis-tools")
    return Peer(fake, "-i", "127.0.0.1", *options)


class RtspServer(Peer):
    """mediamtx. Anyone may read `open`; `locked` takes the user viewer and PASSWORD."""

    def __init__(self, folder):
        self.port, self._cameras, self._folder = free_port(), {}, folder
        digest = base64.b64encode(hashlib.sha256(PASSWORD.encode()).digest()).decode()
        anyone = [{"action": "publish"}, {"action": "read", "path": "~^open"}]
        viewer = {"user": "viewer", "pass": f"sha256:{digest}", "permissions": [{"action": "read"}]}
        rtp = 2 * (self.port // 2)
        settings = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {
            "rtspAddress": f"127.0.0.1:{self.port}",
            "rtspTransports": ["tcp", "udp"],
            "rtpAddress": f"127.0.0.1:{rtp}",
            "rtcpAddress": f"127.0.0.1:{rtp + 1}",
            "authInternalUsers": [{"user": "any", "permissions": anyone}, viewer],
            "paths": {"all_others": {}},
        }
        (folder / "mediamtx.yml").write_text(json.dumps(settings))
        server = program("mediamtx", "conda-forge")
        super().__init__(server, folder / "mediamtx.yml", port=self.port)

    def url(self, path, login=""):
        return f"rtsp://{login}127.0.0.1:{self.port}/{path}"

    def show(self, path, frames, codec="h264", **options):
        """Publish 30 frames/s over and over, in place of what was there, and through outages."""
        self.hide(path)
        file, (name, form, usual) = self._folder / f"{path}.mkv", CODECS[codec]
        with closing(VideoWriter(file, name, form, **usual | options)) as video:
            for count, frame in enumerate(frames):
                video.write(frame, count / 30)
        stop, begun = threading.Event(), threading.Event()
        thread = threading.Thread(
            target=_publish, args=(file, self.url(path), stop, begun), daemon=True
        )
        self._cameras[path] = stop, thread
        thread.start()
        assert begun.wait(20)

    def hide(self, *paths):
        for path in paths or list(self._cameras):
            if path in self._cameras:
                stop, thread = self._cameras.pop(path)
                stop.set()
                thread.join()


def _publish(file, url, stop, begun):
    while not stop.wait(0.1):
        with (
            suppress(av.FFmpegError),
            av.open(file) as source,
            av.open(url, "w", format="rtsp", options={"rtsp_transport": "tcp"}) as server,
        ):
            stream = server.add_stream_from_template(source.streams.video[0])
            packets = [(bytes(p), p.is_keyframe) for p in source.demux() if p.size]
            start, count = time.monotonic(), 0
            while not stop.wait(max(start + count / 30 - time.monotonic(), 0)):
                content, is_keyframe = packets[count % len(packets)]
                packet = av.Packet(content)
                packet.stream, packet.is_keyframe = stream, is_keyframe
                packet.time_base = source.streams.video[0].time_base
                packet.pts = packet.dts = round(1000 * count / 30)
                server.mux(packet)
                count += 1
                begun.set()


def auto_gain(frames):
    """16-bit frames as a network camera would send them."""
    low, high = np.percentile(frames[::10], (0.1, 99.99))
    return [np.clip((f - low) * (200 / (high - low)) + 20, 0, 255).astype(np.uint8) for f in frames]


def noise(shape=(240, 320), count=60, level=120):
    return list(np.random.default_rng(0).normal(level, 3, (count, *shape)).astype(np.uint8))


class Receiver(http.server.ThreadingHTTPServer):
    """Stands in for a phone's service or a webhook, and keeps what it accepted."""

    def __init__(self):
        self.taken, self.status, self.refused = [], 200, 0
        super().__init__(("127.0.0.1", 0), _Taker)
        self.address = f"127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def bodies(self, path):
        return [json.loads(body) for at, _, body in self.taken if at == path]

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Taker(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body, status = self.rfile.read(int(self.headers["Content-Length"] or 0)), self.server.status
        if status == 200:
            self.server.taken.append((self.path, dict(self.headers), body))
        else:
            self.server.refused += 1
        self.send_response(status)
        self.send_header("Content-Length", 0)
        self.end_headers()

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass


def mqtt_broker(folder):
    """It keeps its clients' sessions through a restart. Returns it and its port."""
    port, user = free_port(), getpass.getuser()
    (folder / "mosquitto.conf").write_text(
        f"listener {port} 127.0.0.1\nallow_anonymous true\nuser {user}\n"
        f"persistence true\npersistence_location {folder}/\n"
    )
    return Peer(program("mosquitto", "Debian"), "-c", folder / "mosquitto.conf", port=port), port
