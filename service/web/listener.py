"""The console's listening socket."""

import os
import socket
import ssl

from thermogait.service.errors import UserError
from thermogait.service.settings.addresses import host_and_port
from thermogait.service.site import Site


def listen(address: str, setting: str = "http") -> socket.socket:
    host, port = host_and_port(address)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
        # Connections inherit this. Without it every answer's body waits 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    except OSError as error:
        raise UserError(
            f"Cannot listen on {address}: {os.strerror(error.errno or 0)}. "
            f"Choose another port with the {setting} setting."
        ) from error


def tls_context(site: Site) -> ssl.SSLContext | None:
    certificate, key = site.settings.tls_certificate, site.settings.tls_key
    if not (certificate and key):
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(site.folder / certificate, site.folder / key, password="")
    except OSError as error:
        raise UserError(
            f"Cannot use tls_certificate and tls_key ({error.strerror}). "
            "They must be PEM files that belong together, with no password."
        ) from error
    return context
