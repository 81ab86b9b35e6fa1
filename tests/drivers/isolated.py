"""Runs each check, inside a network namespace that holds nothing but the mock model."""

import asyncio
import os
import ssl
import subprocess
import sys
import traceback
from pathlib import Path

from tests.drivers.checks import CHECKS, KEY, Rig
from tests.drivers.mock_model import MockModel

# The sandbox has no direct route to a network that is allowed as a whole, only its proxy.
NETWORK, ADDRESS = "10.9.0.0/24", "10.9.0.2"


def run(*command, **options):
    done = subprocess.run(command, check=True, capture_output=True, text=True, **options)
    return done.stdout.strip()


def set_up_network():
    if run("ip", "-oneline", "address") or run("ip", "-oneline", "link", "show", "up"):
        sys.exit("This is not an empty network namespace. Use: ./run drivers")
    run("ip", "link", "set", "lo", "up")
    run("ip", "address", "add", f"{ADDRESS}/32", "dev", "lo")


def make_certificates(folder):
    """Return the mock's TLS context, and leave its authority in `ca.pem`."""
    new = ("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1")
    run(*new, "-subj", "/CN=Mock authority", "-keyout", "ca.key", "-out", "ca.pem", cwd=folder)
    run(
        *(*new, "-subj", "/CN=Mock model", "-keyout", "mock.key", "-out", "mock.pem"),
        *("-CA", "ca.pem", "-CAkey", "ca.key", "-addext", f"subjectAltName=IP:{ADDRESS}"),
        *("-addext", "basicConstraints=CA:FALSE"),
        cwd=folder,
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "mock.pem", folder / "mock.key")
    return context


async def check_all(scratch, tls, wanted):
    model, results = MockModel(KEY), []
    async with model.serving(ADDRESS, tls) as port:
        for driver in ("claude", "codex"):
            for check in CHECKS:
                if wanted not in (name := f"{driver}: {check.__name__.replace('_', ' ')}"):
                    continue
                folder = scratch / f"{driver}-{len(results)}"
                url, authority = f"https://{ADDRESS}:{port}", scratch / "ca.pem"
                rig = Rig(driver, model, folder, url, authority, NETWORK)
                try:
                    await check(rig)
                except Exception:
                    print(f"FAILED  {name}\n{traceback.format_exc()}{rig.describe_last()}\n")
                    results.append(False)
                else:
                    print(f"ok      {name}", *[rig.describe_last()] if wanted else [], sep="\n")
                    results.append(True)
    print(f"{sum(results)} of {len(results)} checks passed.")
    return bool(results) and all(results)


def main(programs, scratch, wanted):
    set_up_network()
    os.chdir(scratch)
    run("node", programs / "node_modules/@anthropic-ai/claude-code/install.cjs")
    print(run("claude", "--version"), run("codex", "--version"), sep="\n")
    return 0 if asyncio.run(check_all(scratch, make_certificates(scratch), wanted)) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]))
