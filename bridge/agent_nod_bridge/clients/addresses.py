"""Network addresses as users type them, and room for their connections."""

import ipaddress
import sys
from contextlib import suppress
from urllib.parse import urlsplit

from agent_nod_bridge.protocol.errors import InputError


def parse_address(text: str, default_port: int) -> tuple[str, int]:
    """Read `HOST` or `HOST:PORT`; an IPv6 host goes in brackets."""
    try:
        parts = urlsplit(f"//{text}")
        if parts.hostname and parts.netloc == text and parts.port != 0:
            parts.hostname.encode("idna")  # as a socket will
            return parts.hostname, parts.port or default_port
    except ValueError:
        pass
    raise InputError(f"{text!r} is not HOST:PORT, such as 127.0.0.1:{default_port}")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def allow_many_connections() -> None:
    """A process may have about a thousand open files, unless it asks for more."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError):  # macOS allows fewer than its hard limit says
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 2**16)), hard))
