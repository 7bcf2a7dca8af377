"""Where the service listens."""

import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit


def host_and_port(address: str) -> tuple[str, int]:
    """Raises ValueError."""
    try:
        parts = urlsplit(f"//{address}")
        host = ipaddress.ip_address(
            "127.0.0.1" if parts.hostname == "localhost" else parts.hostname or ""
        )
        port = parts.port
    except ValueError:
        port = None
    if not port or parts.path:
        raise ValueError("it must be an address and a port, such as 127.0.0.1:8470")
    return str(host), port


def tcp_url(host: str, port: int) -> str:
    return f"tcp://[{host}]:{port}" if ":" in host else f"tcp://{host}:{port}"


def http_address(address: str) -> str:
    host_and_port(address)
    return address


def events_address(address: str) -> str:
    scheme, _, place = address.partition("://")
    if scheme == "tcp":
        host, port = host_and_port(place)
        if not is_loopback(host):
            raise ValueError(
                "it must be on loopback (127.0.0.1), since nothing guards it. "
                "From another machine, use `thermogait events --url`"
            )
        return tcp_url(host, port)
    if scheme != "ipc" or not place or place.startswith("@"):
        raise ValueError("it must be like tcp://127.0.0.1:8471 or ipc://run/events")
    return address


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def hub_address(address: str) -> str:
    with suppress(ValueError):
        host, port = host_and_port(address)
        if not ipaddress.ip_address(host).is_unspecified and port < 65534:
            return address
    raise ValueError("it must be the address at which edges reach the hub, like 10.0.0.1:8472")
