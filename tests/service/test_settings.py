import re

import pytest

from thermogait.service import settings
from thermogait.service.errors import UsageError
from thermogait.service.site import Site


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "site.toml").write_bytes(text.encode(encoding))
    return settings.load(tmp_path / "site.toml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("false_macth_rate = 0.1", "Did you mean false_match_rate?"),
        ('[cameras.gate]\nsorce = "x"', "Did you mean source?"),
        ('[cameras.gate]\nsource = "x"\nhttp = "x"', "belongs above"),
        ("[cameras.gate]\nfps = 3", "cameras.gate.source is missing"),
        ('[cameras."a/b"]\nsource = "x"', "only letters"),
        ("false_match_rate = 5", "false_match_rate"),
        ('http = "0.0.0.0:8470"', "loopback"),
        ('http = "8470"', "address and a port"),
        ('events = "tcp://*:8471"', "address and a port"),
        ('events = "tcp://192.0.2.1:8471"', "loopback"),
        ('timezone = "Mars/Olympus"', "timezone"),
        ('[cameras.a]\nsource = "x"\nzones.door = [[0, 0], [320, 0], [1, 1]]', "shares of the"),
        ('[cameras.a]\nsource = "x"\nignore = [[0, 0], [1, 0], [1, 1]]', "ignore = [[[0, 0]"),
        ('[cameras.a]\nsource = "x"\nzones.z = [[0, 0], [1, 0], [0, 1], [1, 1]]', "in order"),
        ('[cameras.a]\nsource = "x"\nrotate = 45', "90, 180 or 270"),
        ("name = ", "line 2"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        load(tmp_path, f'purpose = "p"\n{text}\n')


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    text = 'purpose = "Café"\n[cameras.gate]\nsource = "x"\n'
    assert load(tmp_path, text.replace("\n", "\r\n"), "utf-8-sig") == load(tmp_path, text)
    with pytest.raises(UsageError, match="UTF-8"):
        load(tmp_path, text, "utf-16")


def test_the_template_is_valid_with_every_line_uncommented(tmp_path):
    purpose = 'A "quoted" \\ {purpose} 李 🙂'
    site = Site.create(tmp_path, purpose)
    assert site.settings.purpose == purpose
    text = re.sub(r"^# (?=[\w.]+ =|\[)", "", (tmp_path / "site.toml").read_text(), flags=re.M)
    assert load(tmp_path, text).cameras["gate"].mount_height == 1.2
