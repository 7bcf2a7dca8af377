"""Sockets that reach the hub: by ipc on its own machine, and from an edge under CURVE."""

import zmq
from zmq.auth import load_certificate
from zmq.auth.thread import ThreadAuthenticator

from thermogait.service import wire
from thermogait.service.errors import UserError
from thermogait.service.settings.addresses import host_and_port, tcp_url
from thermogait.service.site import KEYS, Site

HUB_KEY, LISTED = "hub", "edges"
PING, PATIENCE = 1000, 5000  # milliseconds; TCP alone would take minutes to notice a cut


class Links:
    def __init__(self, site: Site, context: "zmq.Context[zmq.Socket[bytes]]") -> None:
        self._cluster, self._keys, self._context = (
            site.settings.cluster,
            site.folder / KEYS,
            context,
        )
        self._doorman: ThreadAuthenticator | None = None

    def offer(self, socket: "zmq.Socket[bytes]", address: str) -> None:
        """On the hub. Options count from the next bind, so only the network's has keys."""
        socket.maxmsgsize = wire.LARGEST
        socket.bind(address)
        if not self._cluster:
            return
        socket.curve_publickey, socket.curve_secretkey = self._key(f"{HUB_KEY}.key_secret")
        socket.curve_server = True
        if self._doorman is None:
            self._doorman = ThreadAuthenticator(self._context)
            self._doorman.start()
            self._doorman.configure_curve(location=self._keys / LISTED)
        try:
            socket.bind(self._prepared(socket, address))
        except zmq.ZMQError as error:
            raise UserError(
                f"Cannot listen for edges on {self._cluster.hub} and the two ports after it: "
                f"{zmq.strerror(error.errno or 0)}. Check cluster.hub."
            ) from error

    def reach(self, socket: "zmq.Socket[bytes]", address: str) -> None:
        if self._cluster and (edge := self._cluster.this_edge):
            socket.curve_publickey, socket.curve_secretkey = self._key(
                f"{LISTED}/{edge}.key_secret"
            )
            socket.curve_serverkey = self._key(f"{HUB_KEY}.key")[0]
            address = self._prepared(socket, address)
        socket.connect(address)

    def close(self) -> None:
        if self._doorman:
            self._doorman.stop()

    def _prepared(self, socket: "zmq.Socket[bytes]", address: str) -> str:
        assert self._cluster
        host, port = host_and_port(self._cluster.hub)
        socket.heartbeat_ivl, socket.heartbeat_timeout = PING, PATIENCE
        socket.connect_timeout, socket.ipv6 = PATIENCE, ":" in host
        return tcp_url(host, port + wire.OVER_THE_NETWORK.index(address))

    def _key(self, name: str) -> tuple[bytes, bytes]:
        try:
            public, secret = load_certificate(self._keys / name)
        except (OSError, ValueError) as error:
            raise UserError(
                f"There is no key in {self._keys / name}. Run `thermogait nomad`."
            ) from error
        return public, secret or b""
