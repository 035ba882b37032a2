"""`filter`, `classify --exit-code`, and the recipes of docs/pipelines.md in the real programs."""

import mailbox
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import pexpect
import pytest

from imapksvm.demo.synthetic import ham, spam
from imapksvm.mail.envelope import read_envelope
from tests.cli.test_files import write_folder
from tests.support.programs import require

RECIPES = (Path(__file__).parents[2] / "docs" / "pipelines.md").read_text()
FORGED = b"X-Imapksvm: ham; score=0.0000\r\n"


def recipe(language, start=""):
    return re.search(rf"```{language}\n({re.escape(start)}.*?)```", RECIPES, re.DOTALL)[1]


@pytest.fixture
def taught(app, tmp_path):
    app.run("learn", "--spam", write_folder(tmp_path / "spam", map(spam, range(60))))
    app.run("learn", "--ham", write_folder(tmp_path / "ham", map(ham, range(60))))
    return app


@pytest.fixture
def home(taught, private_home):
    """With the installed program where the recipes expect it, and an empty Maildir."""
    command = [Path(sys.executable).with_name("imapksvm"), "--config", taught.config_path]
    script = f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n'
    write_program(private_home / ".local" / "bin" / "imapksvm", script)
    mailbox.Maildir(private_home / "Maildir").add_folder("Junk")
    return private_home


def verdicts(home, folder=""):
    mail = mailbox.Maildir(home / "Maildir" / folder)
    return [value.partition(";")[0] for each in mail for value in each.get_all("X-Imapksvm")]


def filtered(app, raw, *words):
    done = subprocess.run(app.command("filter", *words), input=raw, capture_output=True, check=True)
    return *done.stdout.split(b"\r\n", 1), done.stderr


def test_filter_adds_its_verdict_and_removes_the_senders(taught):
    raw = spam(1000) + b"\xff\0" * 400_000
    field, rest, _ = filtered(taught, FORGED + raw)
    assert re.fullmatch(rb"X-Imapksvm: (spam|unsure); score=[01]\.\d{4}", field) and rest == raw


def test_filter_applies_the_lists_but_not_for_a_forged_sender(taught):
    allowed, blocked = spam(1000), ham(1000)
    taught.configure(allow=[read_envelope(allowed).sender], block=[read_envelope(blocked).sender])
    assert re.fullmatch(rb".*: ham; .*; reason=allowed", filtered(taught, allowed)[0])
    assert re.fullmatch(rb".*: spam; .*; reason=blocked", filtered(taught, blocked)[0])
    failed = b"Authentication-Results: mx.example.org; dmarc=fail\r\n"
    assert b"allowed" not in filtered(taught, failed + allowed)[0]


@pytest.mark.parametrize("fault", ["config", "store", "account"])
def test_the_message_survives_any_failure(taught, fault):
    if fault == "config":
        taught.config_path.write_text("[")
    if fault == "store":
        for file in filter(Path.is_file, taught.state.iterdir()):
            file.write_bytes(b"damaged" * 1000)
    words = ["--account", "absent"] if fault == "account" else []
    field, rest, complaint = filtered(taught, FORGED + spam(1000), *words)
    assert field == b"X-Imapksvm: unsure; score=0.5000; reason=error"
    assert rest == spam(1000) and b"without being judged" in complaint


def test_what_is_not_mail_passes_with_no_verdict(app):
    assert filtered(app, b"just\r\nwords")[:2] == (b"just", b"words")


def test_classify_exits_as_bogofilter_does(taught, tmp_path):
    paths = sorted(write_folder(tmp_path / "new", [spam(1000), ham(1000), b""]).iterdir())
    for path, code in zip([*paths, tmp_path / "absent"], [0, 1, 3, 3], strict=True):
        taught.run("classify", "--exit-code", path, code=code)
    taught.run("learn", "--forget", *sorted((tmp_path / "ham").iterdir())[10:])
    assert taught.run("classify", "--exit-code", paths[0], code=2).out.startswith("unsure")


def test_the_procmail_recipe(home):
    (home / "procmailrc").write_text(recipe("procmail"))
    for raw in (FORGED + spam(1000), ham(1000)):
        subprocess.run(
            [require("procmail"), "-m", f"HOME={home}", home / "procmailrc"],
            input=b"From a@example.org Mon Dec  7 09:01:00 2026\n" + raw.replace(b"\r", b""),
            check=True,
        )
    assert (verdicts(home), verdicts(home, ".Junk")) == (["ham"], ["spam"])


@pytest.fixture
def open_home():
    """Dovecot delivers as an ordinary user, who may not enter pytest's folders."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        yield Path(folder)


def write_program(path, text):
    path.parent.mkdir(parents=True)
    path.write_text(text)
    path.chmod(0o755)


def test_the_sieve_recipe(taught, open_home):
    require("sievec")
    import pwd

    home = open_home
    write_program(home / "bin" / "imapksvm", recipe("sh", "#!/bin/sh"))
    # That user may not be able to run our Python either, so two pipes lead to the real command.
    relay = f'#!/bin/sh\ntest "$1" = filter && cat > {home}/in && cat {home}/out\n'
    write_program(home / ".local" / "bin" / "imapksvm", relay)
    for pipe in (home / "in", home / "out"):
        os.mkfifo(pipe)
        pipe.chmod(0o666)
    (home / ".dovecot.sieve").write_text(recipe("sieve"))
    (home / "dovecot.conf").write_text(
        "mail_location = maildir:~/Maildir\nlog_path = ~/log\nssl = no\n".replace("~", str(home))
        + f"base_dir = {home}/run\nstats_writer_socket_path =\n"
        + recipe("dovecot").replace("/usr/local/lib/sieve-filter", str(home / "bin"))
    )
    nobody = pwd.getpwnam("nobody")
    account = {"user": nobody.pw_uid, "group": nobody.pw_gid} if os.geteuid() == 0 else {}
    answer = f"{shlex.join(map(str, taught.command('filter')))} < in > answer; cat answer > out"
    for raw in (FORGED + spam(1000), ham(1000)):
        command = ["/usr/lib/dovecot/dovecot-lda", "-c", home / "dovecot.conf"]
        filtering = subprocess.Popen(answer, shell=True, cwd=home)
        try:
            subprocess.run(command, input=raw, check=True, env={"HOME": str(home)}, **account)
        finally:
            filtering.kill()
            filtering.wait()
    assert (verdicts(home), verdicts(home, ".Junk")) == (["ham"], ["spam"])


def test_the_neomutt_recipe(home, taught):
    neomutt = require("neomutt")
    raw = ham(1000).replace(b"\r", b"")
    mailbox.Maildir(home / "Maildir").add(b"X-Imapksvm: unsure; score=0.5000\n" + raw)
    (home / "rc").write_text(recipe("neomuttrc") + "set delete = yes\n")

    def press(keys, folder):
        words = ["-n", "-F", str(home / "rc"), "-f", str(folder), "-e", f"push '{keys}'"]
        environment = {**os.environ, "TERM": "xterm"}
        client = pexpect.spawn(neomutt, words, env=environment, timeout=60)
        client.expect(pexpect.EOF)
        client.close()

    press("<limit>~H unsure<enter>S<quit>", home / "Maildir")
    assert (verdicts(home), verdicts(home, ".Junk")) == ([], ["unsure"])
    assert taught.labels(raw) == [("spam", True)]
    press("H<quit>", home / "Maildir" / ".Junk")
    assert (verdicts(home), verdicts(home, ".Junk")) == (["unsure"], [])
    assert taught.labels(raw)[-1] == ("ham", True)
