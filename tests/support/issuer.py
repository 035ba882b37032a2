"""A strict OAuth2 server: it checks PKCE, and accepts each code and refresh token once."""

import base64
import hashlib
import json
import secrets
from urllib.parse import urlencode

CLIENT_ID = "test-client"
USER_CODE = "WXYZ-1234"


class Issuer:
    def __init__(self):
        self.url = None
        self.reset()

    def reset(self):
        self.owner = None  # Whose consent the browser gives.
        self.client_secret = None
        self.lifetime = 3600
        self.rotates = True
        self.refusal = None  # The error and its description, in place of consent.
        self.outage = None  # The status and body of every answer from the token endpoint.
        self.device_errors = []  # What polls get before consent.
        self.access, self.refresh, self.grants = set(), set(), []
        self._codes = {}

    def settings(self, **changes):
        """For an account's oauth table."""
        urls = {f"{name}_url": f"{self.url}/{name}" for name in ("authorize", "token", "device")}
        return {"provider": "custom", "client_id": CLIENT_ID, "scope": "mail", **urls, **changes}

    def answer(self, path, fields):
        return getattr(self, f"_{path.strip('/')}")(fields)

    def _authorize(self, fields):
        assert (fields["client_id"], fields["response_type"]) == (CLIENT_ID, "code")
        assert fields["code_challenge_method"] == "S256"
        code = secrets.token_hex(8)
        self._codes[code] = fields["code_challenge"], fields["redirect_uri"]
        reply = self.refusal or {"code": code}
        return 302, f"{fields['redirect_uri']}?{urlencode({**reply, 'state': fields['state']})}"

    def _device(self, fields):
        if fields["client_id"] != CLIENT_ID:
            return _error("invalid_client")
        codes = {"device_code": "device-code", "user_code": USER_CODE}
        return _ok(**codes, verification_uri=f"{self.url}/verify", expires_in=60, interval=0)

    def _token(self, fields):
        if self.outage:
            return self.outage
        if (fields["client_id"], fields.get("client_secret")) != (CLIENT_ID, self.client_secret):
            return _error("invalid_client")
        kind = fields["grant_type"].rpartition(":")[2]
        if kind == "device_code" and self.device_errors:
            return _error(self.device_errors.pop(0))
        if not self._is_valid(kind, fields):
            return _error("invalid_grant")
        self.grants.append(kind)
        tokens = {"access_token": secrets.token_hex(700)}
        self.access.add(tokens["access_token"])
        if self.rotates or kind != "refresh_token":
            tokens["refresh_token"] = secrets.token_hex(900)
            self.refresh = {tokens["refresh_token"]}
        return _ok(**tokens, token_type="Bearer", expires_in=self.lifetime)

    def _is_valid(self, kind, fields):
        if kind == "refresh_token":
            return fields["refresh_token"] in self.refresh
        if kind == "device_code":
            return fields["device_code"] == "device-code"
        digest = hashlib.sha256(fields["code_verifier"].encode()).digest()
        challenge = base64.urlsafe_b64encode(digest).decode().rstrip("=")
        return self._codes.pop(fields["code"], None) == (challenge, fields["redirect_uri"])

    def _introspect(self, fields):
        return _ok(active=str(fields["token"] in self.access).lower(), username=self.owner)


def _ok(**fields):
    return 200, json.dumps(fields)


def _error(code):
    return 400, json.dumps({"error": code})
