import io
import shlex

import pytest


@pytest.fixture
def stdin(monkeypatch):
    def pipe(text):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))

    return pipe


@pytest.fixture
def server_options(user):
    return ["--host", f"127.0.0.1:{user.port}", "--ca-file", user.ca_file]


@pytest.fixture
def options(user, server_options, tmp_path):
    """All that `setup` needs for `user`, without a keyring."""
    (tmp_path / "my secret").write_text(user.password)
    command = shlex.join(["cat", str(tmp_path / "my secret")])
    return [user.name, *server_options, "--password-command", command]
