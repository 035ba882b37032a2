"""`thunderbird install` and `uninstall`, on a profile's files."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from unittest import mock

import pytest

from imapksvm.errors import ImapksvmError
from imapksvm.thunderbird import install, native
from imapksvm.thunderbird.plan import addon_path
from imapksvm.thunderbird.profile import read_prefs
from imapksvm.thunderbird.receipts import installed_profiles, receipt_path
from tests.support.app import wait_for
from tests.support.terminal import Terminal
from tests.support.thunderbird_profile import RULES, SERVER, prefs_text

OWN_RULES = (
    'version="9"\nlogging="yes"\nname="Café"\nenabled="yes"\ntype="17"\naction="Mark flagged"\n'
    'condition="AND (subject,contains,lunch)"\n'
)
OWN_PREFS = {
    "mail.spam.manualMarkMode": 1,
    SERVER + "purgeSpam": True,
    SERVER + "spamActionTargetFolder": "mailbox://nobody@Local%20Folders/Junk",
}


def add_prefs(desk, values):
    with (desk.profile / "prefs.js").open("a", encoding="utf-8") as file:
        file.write(prefs_text(values))


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("rules", [None, OWN_RULES])
def test_uninstall_restores_every_byte(new_desk, rules, line_end):
    desk = new_desk(OWN_PREFS, action="tag")
    prefs = desk.profile / "prefs.js"
    prefs.write_bytes((b"// caf\xe9\n" + prefs.read_bytes()).replace(b"\n", line_end))
    if rules:
        (desk.profile / RULES).write_bytes(rules.encode().replace(b"\n", line_end))
    before = desk.files()

    desk.companion("install")
    installed = desk.files()
    assert installed[desk.profile / RULES].startswith(before.get(desk.profile / RULES, b"version"))
    (backup,) = desk.app.state.glob("thunderbird/backups/*/prefs.js")
    assert backup.read_bytes() == before[prefs] != installed[prefs]
    assert "Nothing to change" in desk.companion("install").out
    assert desk.files() == installed

    desk.companion("uninstall")
    assert desk.files() == before
    assert installed_profiles(desk.app.state) == []
    assert "not installed" in desk.companion("uninstall").out


def test_a_profile_that_thunderbird_has_rewritten_is_up_to_date_and_is_restored(new_desk):
    desk = new_desk(OWN_PREFS, action="tag")
    (desk.profile / RULES).write_text(OWN_RULES, encoding="utf-8")
    with desk.thunderbird() as tb:
        tb.saveRules()
    prefs, rules = read_prefs(desk.profile), (desk.profile / RULES).read_bytes()

    desk.companion("install")
    ours = json.loads(receipt_path(desk.profile).read_text())["prefs"]
    with desk.thunderbird() as tb:
        assert tb.saveRules() == ["Café", "imapksvm: file spam"]
        tb.enableAddon()
    assert "Nothing to change" in desk.companion("install").out

    desk.companion("install", "--file-unsure")
    with desk.thunderbird() as tb:
        assert tb.addonSetup()["accounts"]["account1"]["unsure"] == "/Unsure"

    desk.companion("uninstall")
    with desk.thunderbird() as tb:
        assert tb.saveRules() == ["Café"]
        wait_for(lambda: not tb.hasAddon())
    after = read_prefs(desk.profile)
    assert len(ours) == 11
    assert [after.get(name) for name in ours] == [prefs.get(name) for name in ours]
    assert (desk.profile / RULES).read_bytes() == rules


def test_nothing_is_left_that_would_delete_mail(new_desk):
    desk = new_desk({"mail.spam.manualMarkMode": 1, "mail.server.default.purgeSpam": True})
    assert "stop deleting old spam" in desk.companion("install").out
    values = read_prefs(desk.profile)
    assert (values["mail.spam.manualMarkMode"], values[SERVER + "purgeSpam"]) == (0, False)


def test_what_the_user_changes_afterwards_is_kept(new_desk):
    desk = new_desk(action="tag")
    desk.companion("install")
    add_prefs(desk, {"mailnews.tags.ksvm_spam.color": "#000000"})
    assert "Nothing to change" in desk.companion("install").out
    add_prefs(desk, {SERVER + "periodicFilterRateMinutes": 5})
    own_rule = OWN_RULES[OWN_RULES.index("name=") :]
    with (desk.profile / RULES).open("a", encoding="utf-8") as file:
        file.write(own_rule)
    desk.companion("uninstall")
    assert read_prefs(desk.profile)[SERVER + "periodicFilterRateMinutes"] == 5
    assert (desk.profile / RULES).read_text("utf-8") == 'version="9"\nlogging="no"\n' + own_rule


def test_a_change_to_move_mode_takes_the_rules_back(new_desk):
    desk = new_desk(action="tag")
    desk.companion("install")
    desk.app.add_account(desk.user, action="move")
    desk.companion("install")
    assert not (desk.profile / RULES).exists()
    assert SERVER + "periodicFilterRateMinutes" not in read_prefs(desk.profile)


def test_removing_the_last_account_points_to_uninstall(new_desk):
    desk = new_desk()
    desk.companion("install")
    assert "thunderbird uninstall" in desk.app.run("remove", "home", "--yes").out
    desk.companion("uninstall")
    assert installed_profiles(desk.app.state) == []


def test_uninstall_needs_no_account(new_desk):
    desk = new_desk(action="tag")
    before = desk.files()
    desk.companion("install")
    desk.app.configure(accounts={})
    desk.companion("uninstall")
    assert desk.files() == before


@pytest.mark.parametrize("then", ["install", "uninstall"])
def test_an_install_that_fails_at_any_file_can_be_finished_or_undone(new_desk, then):
    desk = new_desk(OWN_PREFS, action="tag")
    before = desk.files()
    desk.companion("install")
    expected = {"install": desk.files(), "uninstall": before}[then]
    write = install.replace_file
    for doomed in [path for path, data in desk.files().items() if data]:
        desk.companion("uninstall")

        def failing(path, data, doomed=doomed, **options):
            if path == doomed:
                raise ImapksvmError("The disk is full.")
            write(path, data, **options)

        with mock.patch.object(install, "replace_file", failing):
            desk.companion("install", code=1)
        desk.companion(then)
        assert desk.files() == expected


def test_the_questions_and_the_plan_come_before_any_change(new_desk):
    desk = new_desk(action="tag")
    before = desk.files()
    command = desk.app.command("thunderbird", "install", "--profile", desk.profile)
    for go_ahead, code in (("n", 1), ("y", 0)):
        terminal = Terminal(command, env={"HOME": str(desk.home)})
        for question, answer in (("a folder of its own?", "y"), ("would compete?", "n")):
            terminal.expect(question)
            terminal.send(f"{answer}\n")
        terminal.expect("add message filters")
        terminal.expect("Go ahead?")
        assert desk.files() == before
        assert "Unsure" not in desk.user.folders()
        terminal.send(f"{go_ahead}\n")
        assert terminal.wait() == code
    assert desk.app.config.accounts["home"].unsure_folder == "Unsure"
    assert '@127.0.0.1/Unsure"' in (desk.profile / RULES).read_text()
    assert SERVER + "spamLevel" not in read_prefs(desk.profile)


def test_the_profile_with_our_account_is_found(new_desk, private_home):
    desk, root = new_desk(), private_home / ".thunderbird"
    (root / "other").mkdir(parents=True)
    (root / "other/prefs.js").touch()
    listing = f"[Profile0]\nPath=other\nDefault=1\n[Profile1]\nPath={desk.profile}\n"
    (root / "profiles.ini").write_text(listing)
    desk.app.run("thunderbird", "install", "--yes")
    assert installed_profiles(desk.app.state) == [desk.profile]
    desk.app.run("thunderbird", "uninstall", "--yes")
    assert not receipt_path(desk.profile).exists()


def test_without_a_profile_the_user_is_told_where_to_look(new_desk, tmp_path):
    app = new_desk().app
    assert "--profile" in app.run("thunderbird", "install", code=2).err
    assert "no prefs.js" in app.run("thunderbird", "install", "--profile", tmp_path, code=2).err


@pytest.mark.parametrize(
    ("prefs", "files", "account", "code", "words"),
    [
        ({SERVER + "userName": "else"}, {}, {}, 2, "Thunderbird has else at 127.0.0.1"),
        ({SERVER + "directory-rel": None}, {}, {"action": "tag"}, 1, "Start Thunderbird once"),
        ({SERVER + "server_sub_directory": "Mail/"}, {}, {}, 1, "cannot see Junk"),
        ({}, {}, {"junk_folder": "Nowhere"}, 1, "no folder 'Nowhere'"),
        ({}, {"user.js": prefs_text({"mail.spam.manualMarkMode": 1})}, {}, 1, "Remove that line"),
        ({}, {"imapksvm/receipt.json": "[1"}, {}, 1, "is damaged"),
        ({}, {f"{RULES}/file": ""}, {}, 1, "Cannot read"),
    ],
)
def test_a_refusal_changes_nothing(new_desk, prefs, files, account, code, words):
    desk = new_desk(prefs, **account)
    for name, text in files.items():
        (desk.profile / name).parent.mkdir(exist_ok=True)
        (desk.profile / name).write_text(text)
    before = desk.files()
    assert words in desk.companion("install", code=code).err
    assert desk.files() == before


def test_windows_finds_the_host_through_the_registry(tmp_path):
    """Simulated: the platform's name and its registry are stand-ins."""
    winreg = mock.Mock()
    with mock.patch.object(sys, "platform", "win32"), mock.patch.dict(sys.modules, winreg=winreg):
        native.register(tmp_path)
        native.unregister(tmp_path)
        manifest, launcher = json.loads(native.manifest(tmp_path)), native.launcher(Path("5% off"))
    key = f"Software\\Mozilla\\NativeMessagingHosts\\{manifest['name']}"
    location = str(tmp_path / "imapksvm" / f"{manifest['name']}.json")
    winreg.SetValue.assert_called_once_with(winreg.HKEY_CURRENT_USER, key, winreg.REG_SZ, location)
    winreg.DeleteKey.assert_called_once_with(winreg.HKEY_CURRENT_USER, key)
    assert manifest["path"].endswith("host.bat")
    assert launcher.endswith(b'"5%% off"\r\n')


def test_a_wheel_installs_the_same_add_on(new_desk, tmp_path, pytestconfig):
    desk, site = new_desk(), tmp_path / "site"
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=pytestconfig.rootpath, check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), site, "zip")
    command = desk.app.command("thunderbird", "install", "--profile", desk.profile, "--yes")
    subprocess.run(command, cwd=site, env={"HOME": str(desk.home), "PATH": "/bin"}, check=True)
    assert (site / "imapksvm/thunderbird/bridge/manifest.json").exists()
    assert "popup.js" in zipfile.ZipFile(addon_path(desk.profile)).namelist()
    assert "Nothing to change" in desk.companion("install").out
