"""People with accounts, each in a browser of their own, and a mail server."""

import asyncio
import ssl
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy
from ipaddress import ip_address

from aiosmtpd.smtp import SMTP, AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.client import Client

PASSWORD = "correct horse battery"


class Browser(Client):
    """It keeps its own cookie, as the HTTP client is shared."""

    def __init__(self, http):
        super().__init__(http)
        self.id = None

    async def form(self, name, /, headers=None, **values):
        response = await self.http.post(
            f"/console/{name}", json=values, headers=self.headers | (headers or {})
        )
        self.http.cookies.clear()
        if cookie := response.headers.get("set-cookie"):
            self.headers = {"Cookie": cookie.partition(";")[0]}
        return response

    async def is_signed_in(self):
        return "errors" not in (await self.post("{ viewer { id } }")).json()


def secret_in(text):
    return text.partition("#link=")[2].split()[0]


def address_of(name):
    return f"{name.split()[0].lower()}@press.example"


def code_of(response):
    return response.status_code, response.json()["errors"][0]["extensions"]["code"]


async def invite(gateway, name, role="AUTHOR", **arguments):
    selection = "url mailed person { id }"
    return await gateway.admin.mutate(
        "invite", selection, email=address_of(name), role=role, **arguments
    )


async def join(gateway, name, role="AUTHOR", **arguments):
    invitation, browser = await invite(gateway, name, role, **arguments), Browser(gateway.http)
    link = secret_in(invitation["url"])
    response = await browser.form("password", link=link, name=name, password=PASSWORD)
    assert response.status_code == 200, response.text
    browser.id = invitation["person"]["id"]
    return browser


async def sign_in(gateway, name, password=PASSWORD):
    browser = Browser(gateway.http)
    browser.answer = await browser.form("sign-in", email=address_of(name), password=password)
    return browser


async def inbox(client):
    page = await client("{ notifications { nodes { summary detail } } }")
    return [tuple(filter(None, each.values())) for each in page["nodes"]]


class MailServer:
    """aiosmtpd, which takes nothing before STARTTLS and a password."""

    def __init__(self, folder):
        self.messages, self.recipients, self.script = [], [], []
        self._certificate = folder / "smtp.pem"
        self._certificate.write_bytes(_self_signed())
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(self._certificate)

    async def handle_DATA(self, _server, _session, envelope):  # noqa: N802
        if self.script:
            return self.script.pop(0)
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        self.recipients += envelope.rcpt_tos
        return "250 OK"

    def _protocol(self):
        def authenticate(_server, _session, _envelope, _mechanism, given):
            return AuthResult(success=tuple(given) == (b"press", b"hunter2"), handled=False)

        options = {"require_starttls": True, "auth_required": True, "authenticator": authenticate}
        return SMTP(self, hostname="localhost", tls_context=self._tls, **options)

    @asynccontextmanager
    async def running(self):
        server = await asyncio.get_running_loop().create_server(self._protocol, "127.0.0.1", 0)
        self.settings = {
            "host": "127.0.0.1",
            "port": server.sockets[0].getsockname()[1],
            "sender": "The Gazétte <desk@press.example>",
            "username": "press",
            "password": "hunter2",
            "ca_file": self._certificate,
        }
        try:
            yield self
        finally:
            server.close()


def _self_signed():
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    life = now - timedelta(days=1), now + timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *life)
    certificate = builder.add_extension(loopback, False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    return certificate.public_bytes(pem) + key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
