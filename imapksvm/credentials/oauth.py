"""Requests to an OAuth2 server (RFC 6749), and its refusals in the user's terms."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import msgspec
import requests
from authlib.integrations.requests_client import OAuth2Session, OAuthError

from imapksvm.config import OAuth
from imapksvm.credentials.issuers import Issuer, issuer_of
from imapksvm.credentials.tokens import Tokens
from imapksvm.errors import ImapksvmError, TemporaryError

_REQUEST: dict[str, Any] = {"timeout": 30, "allow_redirects": False}
_PASSING = {"server_error", "temporarily_unavailable"}
_NO_CONSENT = {"access_denied", "authorization_declined", "consent_required"}
_NO_CONSENT |= {"admin_policy_enforced"}
# Microsoft's numbers for a missing consent, which come under more general codes.
_NO_CONSENT_NUMBERS = ("AADSTS65001", "AADSTS90094")


class GrantError(ImapksvmError):
    def __init__(self, code: str, description: str | None, issuer: Issuer) -> None:
        detail = (description or "").partition("\n")[0].strip()[:300]
        remedy = "Check the client's registration against docs/setup.md, and try again."
        if code in _NO_CONSENT or detail.startswith(_NO_CONSENT_NUMBERS):
            remedy = (
                "If you did not decline it yourself, ask your administrator:\n"
                f'"Please grant consent for the application {issuer.client_id} to use '
                f'{issuer.scope or "IMAP"} on my behalf, and allow IMAP for my mailbox."'
            )
        super().__init__(f"The sign-in was refused ({code}). {detail}".strip(), remedy)
        self.code = code


class DeviceCode(msgspec.Struct):
    """RFC 8628 3.2."""

    device_code: str
    user_code: str
    verification_uri: str
    expires_in: float
    interval: float = 5


class _Granted(msgspec.Struct):
    access_token: str
    refresh_token: str | None = None
    expires_in: float = 3600


class Client:
    def __init__(self, oauth: OAuth, secret: str | None = None) -> None:
        self.issuer = issuer_of(oauth)
        self._secret = secret

    def authorization_url(self, redirect: str, state: str, verifier: str, user: str) -> str:
        with self._session() as session:
            url, _ = session.create_authorization_url(
                str(self.issuer.authorize_url),
                state,
                verifier,
                redirect_uri=redirect,
                login_hint=user,
                **self.issuer.authorize_options,
            )
        return str(url)

    def request_device_code(self) -> DeviceCode:
        form = {"client_id": self.issuer.client_id, "scope": self.issuer.scope}
        with self._session() as session:
            url = str(self.issuer.device_url)
            reply = session.request("POST", url, withhold_token=True, data=form, **_REQUEST).json()
            if "error" in reply:
                raise OAuthError(reply["error"], reply.get("error_description"))
            return msgspec.convert(reply, DeviceCode, strict=False)

    def redeem(self, grant_type: str, **fields: Any) -> Tokens:
        with self._session() as session:
            url = self.issuer.token_url
            return self._tokens(
                session.fetch_token(url, grant_type=grant_type, **fields, **_REQUEST)
            )

    def renew(self, refresh_token: str) -> Tokens:
        """Authlib carries the refresh token over when the server sends no new one."""
        with self._session() as session:
            url = self.issuer.token_url
            return self._tokens(session.refresh_token(url, refresh_token, **_REQUEST))

    def _tokens(self, reply: Mapping[str, object]) -> Tokens:
        granted = msgspec.convert(dict(reply), _Granted, strict=False)
        if not granted.refresh_token:
            raise ImapksvmError(
                "The server gave no refresh token, so the sign-in would not last.",
                "Allow offline access for the client; the scope is often named offline_access.",
            )
        expires_at = time.time() + granted.expires_in
        return Tokens(granted.access_token, granted.refresh_token, expires_at, self._secret)

    @contextmanager
    def _session(self) -> Iterator[OAuth2Session]:
        """Libraries' messages can quote a token, so only the kind of a failure is passed on."""
        host = urlsplit(self.issuer.token_url).hostname
        try:
            with OAuth2Session(
                self.issuer.client_id,
                self._secret,
                token_endpoint_auth_method="client_secret_post" if self._secret else "none",
                scope=self.issuer.scope,
                code_challenge_method="S256",
            ) as session:
                yield session
        except OAuthError as error:
            if error.error in _PASSING:
                raise TemporaryError(f"{host} cannot issue a token just now.") from None
            raise GrantError(str(error.error), error.description, self.issuer) from None
        except (requests.RequestException, msgspec.MsgspecError, ValueError, TypeError) as error:
            cause = f"No usable answer came from {host} ({type(error).__name__})."
            raise TemporaryError(cause, "Check the network.") from None
