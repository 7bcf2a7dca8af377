"""The console's listening socket."""

import os
import socket

from thermogait.service.errors import UserError
from thermogait.service.settings import host_and_port


def listen(address: str) -> socket.socket:
    host, port = host_and_port(address)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise UserError(
            f"Cannot serve HTTP on {address}: {os.strerror(error.errno or 0)}. "
            "Choose another port with the http setting."
        ) from error
