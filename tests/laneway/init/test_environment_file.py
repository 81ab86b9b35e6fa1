import stat
import subprocess

from laneway.init import environment_file

VALUES = {
    "PLAIN": "ATATT3x-Ff_G0=A1",
    "BLANK": "",
    "SPECIAL": 'a b $HOME `id` #c "d" \\n',
    "APOSTROPHE": "o'brien@example.com",
    "LINES": "-----BEGIN KEY-----\nMIIE+/==\n-----END KEY-----",
}


def as_a_shell_reads(path, name):
    command = ["sh", "-c", f'set -eu; . "$0"; printf %s "${name}"', path]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_a_shell_reads_every_value_back_and_one_that_cannot_be_quoted_is_named(tmp_path):
    path = tmp_path / "laneway.env"
    assert environment_file.save(path, VALUES | {"BOTH": "it's $5"}) == ["BOTH"]
    assert {name: as_a_shell_reads(path, name) for name in VALUES} == VALUES


def test_a_file_that_exists_keeps_its_lines_gains_only_news_and_becomes_private(tmp_path):
    (path := tmp_path / "laneway.env").write_text("# Mine.\nOTHER=kept")
    path.chmod(0o644)
    for token in ("first", "second", "first", "first"):
        environment_file.save(path, {"TOKEN": token})
    assert path.read_text() == "# Mine.\nOTHER=kept\nTOKEN=first\nTOKEN=second\nTOKEN=first\n"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
