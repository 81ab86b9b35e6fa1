"""The parts of this machine that every sandboxed command may read."""

from pathlib import Path

PROGRAMS = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "libx32", "nix/store", "gnu/store")
# These hold settings, data or an application's own files, though they lie among the programs.
NOT_PROGRAMS = ("usr/src", "usr/local/etc", "usr/local/var", "usr/local/pgsql/data")
# /etc is shown piece by piece, since it holds secrets that root's command could read.
_SETTINGS = (
    *("alternatives", "ld.so.*", "ld-musl-*", "localtime", "timezone", "locale.alias", "terminfo"),
    *("protocols", "services", "mime.types", "magic", "shells", "os-release", "debian_version"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "crypto-policies"),
    *("pki/ca-trust", "pki/tls/certs", "pki/tls/cert.pem", "pki/tls/openssl.cnf", "pki/java"),
    *("fonts", "chromium.d", "java", "java-*", "maven/m2.conf", "maven/logging"),
    *("perl", "python3*"),
)


def system_paths() -> list[Path]:
    patterns = (*PROGRAMS, *(f"etc/{each}" for each in _SETTINGS), "sys/devices/system/cpu")
    return [path for pattern in patterns for path in Path("/").glob(pattern) if path.exists()]


def is_system(real: Path) -> bool:
    def under(folders: tuple[str, ...]) -> bool:
        return any(real.is_relative_to(f"/{folder}") for folder in folders)

    return under(PROGRAMS) and not under(NOT_PROGRAMS)
