"""A system call filter for two things that no namespace separates.

They are the kernel's keyrings, which hold the runner's Kerberos tickets and other credentials, and
the sockets that join a virtual machine to its host.
"""

import errno
import struct

# For each processor: its audit number, `socket`, and `add_key`, which `request_key` and `keyctl`
# follow.
_CALLS = {"x86_64": (0xC000003E, 41, 248), "aarch64": (0xC00000B7, 198, 217)}
PROCESSORS = tuple(_CALLS)

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT = 0, 4, 16
_ALLOW, _DENY = 0x7FFF0000, 0x00050000 | errno.ENOSYS
_AF_VSOCK, _IO_URING_SETUP, _FIRST_X32_CALL = 40, 425, 0x40000000


def compiled(processor: str) -> bytes:
    """Return classic BPF, where a test says how many instructions to skip if true and if false."""
    architecture, socket, add_key = _CALLS[processor]
    deny = (_RETURN, 0, 0, _DENY)
    # A ring of io_uring can open sockets without the call `socket`.
    denied = (add_key, add_key + 1, add_key + 2, _IO_URING_SETUP)
    instructions = [
        # The 32-bit calls have other numbers, and would pass the tests below.
        *((_LOAD, 0, 0, _ARCHITECTURE), (_IF_EQUAL, 1, 0, architecture), deny),
        *((_LOAD, 0, 0, _NUMBER), (_IF_AT_LEAST, 0, 1, _FIRST_X32_CALL), deny),
        *(instruction for call in denied for instruction in ((_IF_EQUAL, 0, 1, call), deny)),
        (_IF_EQUAL, 0, 3, socket),
        *((_LOAD, 0, 0, _FIRST_ARGUMENT), (_IF_EQUAL, 0, 1, _AF_VSOCK), deny),
        (_RETURN, 0, 0, _ALLOW),
    ]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in instructions)
