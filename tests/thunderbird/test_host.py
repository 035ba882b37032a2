"""The host, started through its manifest as Thunderbird starts it."""

import base64
import json
import struct
import subprocess

import pytest

from imapksvm.demo.synthetic import ham, spam
from imapksvm.mail.limits import MAX_BYTES

STATUS = b"X-Mozilla-Status: 0001\r\nX-Mozilla-Status2: 00000000\r\nX-Mozilla-Keys:    \r\n"


@pytest.fixture
def desk(new_desk):
    desk = new_desk()
    desk.learn_history()
    desk.companion("install")
    return desk


@pytest.fixture
def ask(desk):
    (manifest,) = desk.home.glob(".mozilla/native-messaging-hosts/*.json")
    command = [json.loads(manifest.read_text())["path"], manifest, "bridge@imapksvm.invalid"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as host:

        def exchange(request):
            body = request if isinstance(request, bytes) else json.dumps(request).encode()
            host.stdin.write(struct.pack("=I", len(body)) + body)
            host.stdin.flush()
            return json.loads(host.stdout.read(*struct.unpack("=I", host.stdout.read(4))))

        yield exchange
    assert host.returncode == 0


def about(raw, kind="explain", **fields):
    return {
        "id": 7,
        "type": kind,
        "account": "home",
        "raw": base64.b64encode(raw).decode(),
    } | fields


def test_status_lines_change_neither_identity_nor_score(desk, ask):
    """The text of the second message begins just before the cut."""
    head, body = spam(1001).split(b"\r\n\r\n")
    padding = b"\r\n" * ((MAX_BYTES - len(head) - len(body) // 2) // 2)
    for raw in (spam(1000), head + padding + body):
        (desk.app.folder / "mail.eml").write_bytes(raw)
        plain = ask(about(raw))["result"]
        assert ask(about(STATUS + raw))["result"] == plain
        (line,) = desk.app.run("classify", "--json", desk.app.folder / "mail.eml").json_lines()
        assert plain["score"] == pytest.approx(line["score"])


def test_a_lesson_is_logged_once_and_counts_at_once(desk, ask):
    before = ask(about(ham(1000)))["result"]
    lessons = [ask(about(STATUS + ham(1000), "teach", label="spam")) for _ in range(2)]
    assert lessons == [{"id": 7, "result": 1}, {"id": 7, "result": 0}]
    assert desk.app.labels(ham(1000)) == [("spam", True)]
    after = ask(about(ham(1000)))["result"]
    assert after["label"] == "spam"
    assert after["score"] > before["score"]


def test_bad_requests_and_a_broken_config_get_remedies_and_the_host_goes_on(desk, ask):
    for request, words in (
        (b"{", "does not know"),
        ({"id": 1, "type": "delete"}, "does not know"),
        (about(ham(1), "teach", label="eggs"), "does not know"),
        (about(ham(1), account="work"), "no longer has the account work"),
        (about(STATUS, "teach", label="spam"), "no text"),
    ):
        problem = ask(request)["problem"]
        assert words in problem["cause"]
        assert problem["remedy"]
    desk.app.config_path.write_text("accounts = ")
    assert "not valid TOML" in ask({"id": 1, "type": "check"})["problem"]["cause"]
    desk.app.configure()
    (concern,) = ask({"id": 2, "type": "check"})["result"]
    assert "not running" in concern["cause"]
