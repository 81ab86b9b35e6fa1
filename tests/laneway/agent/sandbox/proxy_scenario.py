"""Asks for URLs from inside the sandbox, under several settings, in a network of its own."""

import asyncio
import json
import sys
from pathlib import Path

from laneway.agent.process.output import Output
from laneway.agent.sandbox.access import Access
from tests.laneway.agent.executors import executor_with
from tests.laneway.agent.sandbox.network import PORT, PRIVATE, PUBLIC, REGISTRY, network

_CLIENT = """
import sys, urllib.request
for url in sys.argv[1:]:
    try: urllib.request.urlopen(url, timeout=30)
    except urllib.error.HTTPError as error: print("status", error.code)
"""
MODEL, WIKI, PACKAGES = (f"http://{name}.example:{PORT}" for name in ("model", "wiki", "registry"))
MAPPED = f"http://[::ffff:{PRIVATE}]:{PORT}"


async def statuses(directory, urls, **settings):
    launcher = (await executor_with(directory / "work", **settings)).launcher
    command = [sys.executable, "-S", "-c", _CLIENT, *urls]
    await launcher.run_sandboxed(command, Access(Path("/")), output := Output(), 120)
    return [int(line[7:]) for line in output.tail.splitlines() if line.startswith("status ")]


async def main(directory):
    asked = []

    async def company_proxy(reader, writer):
        asked.append((await reader.readuntil(b"\r\n\r\n")).decode().split("\r\n")[:3])
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 418 Teapot\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(company_proxy, "127.0.0.1", 3128):
        behind = {"http_proxy": "http://dana:made-up@127.0.0.1:3128"}
        cases = {
            "by default": statuses(directory, [MODEL, WIKI, MAPPED]),
            "a public server": statuses(
                directory, [MODEL, f"http://{PUBLIC}:{PORT}", f"http://{PUBLIC}:22"], server=MODEL
            ),
            "a network that holds the server": statuses(
                directory, [WIKI, PACKAGES], allow_host="10.9.0.0/24", server=f"{REGISTRY}:{PORT}"
            ),
            "a domain": statuses(directory, [WIKI, MAPPED], allow_host="*.example"),
            "behind a proxy": statuses(directory, [MODEL, WIKI], env=behind),
        }
        found = dict(zip(cases, await asyncio.gather(*cases.values()), strict=True))
    return found | {"asked of the proxy": asked}


if __name__ == "__main__":
    with network(Path(sys.argv[1])):
        Path(sys.argv[1], "found.json").write_text(json.dumps(asyncio.run(main(Path(sys.argv[1])))))
