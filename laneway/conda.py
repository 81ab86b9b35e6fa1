"""Installs programs from conda-forge, each in a folder of its own."""

import asyncio
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import platformdirs


def cache() -> Path:
    # Root's servers run as another user, who cannot enter root's home.
    root = os.geteuid() == 0
    return (
        platformdirs.site_cache_path("laneway") if root else platformdirs.user_cache_path("laneway")
    )


def install(spec: str, prefix: Path) -> None:
    """Install the package. A failure leaves nothing at `prefix`."""
    try:
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _install(spec, prefix)).result()
    except BaseException:
        shutil.rmtree(prefix, ignore_errors=True)
        raise


async def _install(spec: str, prefix: Path) -> None:
    # It is slow to import, and most starts install nothing.
    import rattler

    records = await rattler.solve(
        ["conda-forge"], [spec], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, prefix, cache_dir=cache() / "packages", show_progress=False)
