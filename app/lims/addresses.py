"""Where a webhook may go. A LIMS is usually on a private network, so that is allowed."""

import socket
from ipaddress import IPv6Address, ip_address, ip_network

from app.errors import InvalidInput

# Besides link-local addresses, these are where cloud hosts keep their credentials.
_METADATA = ip_network("fd00:ec2::/32"), ip_network("100.100.100.200/32")


def allowed_addresses(host: str) -> list[str]:
    """Raises OSError if the name does not resolve."""
    found = socket.getaddrinfo(host.strip("[]").encode(), None, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(each[4][0]) for each in found))
    if refused := next(filter(is_refused, addresses), None):
        raise InvalidInput(
            "address_not_allowed",
            f"'{host}' is at {refused}, a link-local or special address. Give the LIMS's own.",
        )
    return addresses


def is_refused(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    return (
        address.is_link_local
        or address.is_multicast
        or address.is_unspecified
        or any(address in network for network in _METADATA)
    )
