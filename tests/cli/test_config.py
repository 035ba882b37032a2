from pathlib import Path

import pytest

from imapksvm import config
from imapksvm.cli.main import main

ACCOUNT = '[accounts.home]\nhost = "imap.example.org"\nuser = "me@example.org"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ACCOUNT + "prot = 993", "Did you mean 'port'"),
        (ACCOUNT + 'password = "hunter2"', "does not belong in the config"),
        (ACCOUNT + 'security = "none"', "security"),
        (ACCOUNT + "port = 99999", "port"),
        (ACCOUNT + 'state_dir = "x"', "above the first"),
        (ACCOUNT + 'password_command = "pass show mail"', "password_command"),
        (ACCOUNT + "junk_folder = “Junk”", "line 4"),
        (ACCOUNT.replace(".org", ".org:993", 1), "not a host name"),
        (ACCOUNT.replace("home", '"../up"'), "cannot be a name"),
        (ACCOUNT.replace(".home", ""), "[accounts.home]"),
        ('[accounts.home]\nhost = "h"', "user"),
        ('allow = ["Ann <ann@example.org>"]', "not an address or a domain"),
        (ACCOUNT + "port =\xa0993", "no-break spaces"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("", "imapksvm setup"),
    ],
)
def test_a_bad_config_names_its_fault(app, text, message):
    app.config_path.write_text(text, encoding="utf-8")
    error = app.run("watch", code=2).err
    assert message in error and "hunter2" not in error


def test_a_config_saved_on_windows_reads_the_same(tmp_path):
    clean, saved = tmp_path / "clean.toml", tmp_path / "saved.toml"
    clean.write_text(ACCOUNT + "port = 993")
    typed = ACCOUNT.replace('org"', 'org "') + 'port = "993"'
    saved.write_text(typed, encoding="utf-8-sig", newline="\r\n")
    assert config.load(saved) == config.load(clean)


def test_paths_start_from_the_config_and_the_environment_can_name_it(tmp_path, monkeypatch, capsys):
    (tmp_path / "c.toml").write_text('state_dir = "data"')
    monkeypatch.setenv("IMAPKSVM_CONFIG", str(tmp_path / "c.toml"))
    assert main(["status"]) == 0
    assert (tmp_path / "data" / "state.sqlite").exists()
    assert main(["--config", str(tmp_path / "typo.toml"), "status"]) == 2
    assert "There is no config at" in capsys.readouterr().err


def test_the_example_config_is_valid_with_every_line_switched_on():
    path = Path(__file__).parents[2] / "config.example.toml"
    text = path.read_text(encoding="utf-8")
    assert config.parse(text, path).accounts["home"].server_port == 993
    everything = "\n".join(
        line.removeprefix("#") if line[1:2] != " " else line for line in text.splitlines()
    )
    assert config.parse(everything, path).allow
    for key in {*config.Config.__struct_fields__, *config.Account.__struct_fields__} - {"name"}:
        assert key in text
