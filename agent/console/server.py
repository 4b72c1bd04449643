"""Serves the console, and lets in only those who have its token."""

import hmac
import ipaddress
import logging
import secrets
import socket
import threading
from collections.abc import Callable
from urllib.parse import urlsplit

from cheroot.wsgi import Server
from flask import Flask, Response, abort, redirect, request
from werkzeug.wrappers import Response as BaseResponse

from agent.assembly import Device
from agent.console import edits, pages
from agent.console.seat import Seat
from agent.errors import DeskvoiceError
from agent.hardware import vitals

MAX_REQUEST = 64_000  # bytes
_TOKEN = "console token"
_THREADS = 16  # an open page holds one
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Console:
    def __init__(self, device: Device, muted: Callable[[], bool]) -> None:
        self._store, self._screen = device.world.store, device.world.screen
        self._settings = settings = device.world.settings.console
        self._token: str = self._store.preference(_TOKEN, "") or self.renew_token()
        app = Flask(__package__)
        app.config.update(MAX_CONTENT_LENGTH=MAX_REQUEST, SEAT=Seat(device, muted, self.address))
        app.logger.disabled = True  # a traceback may quote what was typed
        app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
        app.before_request(self._admit)
        app.after_request(_with_headers)
        app.register_blueprint(pages.views)
        app.register_blueprint(edits.views)
        # If another program has the port, any other will do: `deskvoice console` tells which.
        for port in (settings.port, 0):
            self._server = Server(("0.0.0.0" if settings.lan else "127.0.0.1", port), app, _THREADS)
            self._server.max_request_body_size = self._server.max_request_header_size = MAX_REQUEST
            self._server.shutdown_timeout = 1
            vars(logging)["statistics"].clear()  # where cheroot would hold the device for ever
            try:
                self._server.prepare()
                break
            except OSError:
                if not port:
                    raise DeskvoiceError("cannot open a port") from None
        self._port = int(self._server.bind_addr[1])
        threading.Thread(target=self._server.serve, name="console", daemon=True).start()

    def address(self) -> str:
        """With the token in it."""
        host = (self._settings.lan and vitals.address()) or "127.0.0.1"
        return f"http://{host}:{self._port}/?token={self._token}"

    def renew_token(self) -> str:
        self._store.set_preference(_TOKEN, token := secrets.token_urlsafe(24))
        self._token = token
        return token

    def close(self) -> None:
        self._screen.change()  # which lets the waiting pages go
        self._server.stop()

    def _admit(self) -> BaseResponse | None:
        if not self._is_own_name(urlsplit(f"//{request.host}").hostname or ""):
            abort(421)  # as when another site has pointed its own name at this address
        origin = request.headers.get("Origin")
        if origin != f"http://{request.host}" and (origin or request.method != "GET"):
            abort(403)
        cookie = f"deskvoice-{self._port}"
        offered = request.args.get("token")
        if not hmac.compare_digest(
            (offered or request.cookies.get(cookie, "")).encode(), self._token.encode()
        ):
            abort(401, "Run `deskvoice console` on the device, and open the address that it gives.")
        if not offered:
            return None
        response = redirect("/")
        response.set_cookie(
            cookie, self._token, max_age=365 * 86_400, httponly=True, samesite="Lax"
        )
        return response

    def _is_own_name(self, host: str) -> bool:
        try:
            return ipaddress.ip_address(host).is_loopback or self._settings.lan
        except ValueError:
            own = socket.gethostname().lower()
            return host == "localhost" or (self._settings.lan and host in (own, f"{own}.local"))


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
