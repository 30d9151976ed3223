"""Let in the one who started the server, and nobody else.

The token is the first part of every path, so each link and form carries it and no other site can
forge one. A cookie would be worse: browsers send those to every port of this computer.
"""

import secrets
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Request, Response
from werkzeug.utils import redirect

_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src data:; "
    "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Cache-Control": "no-store",  # or the browser would keep names on disk after we stop
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
NEW_KEY = "single-use-address"
_REFUSAL = "This page is private. Open whogets by its icon, or by the address that it printed.\n"


class Guard:
    def __init__(self, app: WSGIApplication, port: int) -> None:
        self._app, self._token = app, secrets.token_urlsafe(24)
        suffix = "" if port == 80 else f":{port}"
        self._hosts = (f"127.0.0.1{suffix}", f"localhost{suffix}")
        self.address = f"http://{self._hosts[0]}/{self._token}/"
        self._single_use_token: str | None = None

    def new_single_use_address(self) -> str:
        """For starting a browser, whose command line other users of this computer can read."""
        self._single_use_token = secrets.token_urlsafe(24)
        return f"http://{self._hosts[0]}/{self._single_use_token}/"

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        def start(status: str, headers: list[tuple[str, str]], *error: object) -> object:
            guarded = {"Content-Security-Policy": _POLICY} | dict(headers) | _HEADERS
            return start_response(status, list(guarded.items()), *error)  # type: ignore[arg-type]

        return self._app_for(environ)(environ, start)  # type: ignore[arg-type]

    def _app_for(self, environ: WSGIEnvironment) -> WSGIApplication:
        key, slash, path = environ["PATH_INFO"].removeprefix("/").partition("/")
        if self._is_from_here(Request(environ)):
            if _same(key, self._token):
                if (environ["REQUEST_METHOD"], path) == ("POST", NEW_KEY):
                    return Response(self.new_single_use_address())
                environ["SCRIPT_NAME"], environ["PATH_INFO"] = f"/{key}", slash + path
                return self._app
            if self._single_use_token and _same(key, self._single_use_token):
                self._single_use_token = None
                return redirect(self.address, 303)
        return Response(_REFUSAL, 403)

    def _is_from_here(self, request: Request) -> bool:
        """A foreign Host is a site that has pointed its own name at this computer."""
        host, site = request.headers.get("Host"), request.headers.get("Sec-Fetch-Site")
        return (
            host in self._hosts
            and request.origin in (None, f"http://{host}")
            and (request.method in ("GET", "HEAD") or site in (None, "same-origin"))
        )


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())
