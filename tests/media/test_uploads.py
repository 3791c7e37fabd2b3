import asyncio
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from domain.core.errors import Refusal
from services.media import formats
from tests.support.client import Client
from tests.support.files import PDF, SVG, box, get, picture, refusal, send, upload
from tests.support.gateway import http_client

HEAD = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.pdf"\r\n\r\n'
FORM = {"content-type": "multipart/form-data; boundary=b"}


def zipped(name, text="<a/>"):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(name, text)
    return data.getvalue()


MP4 = box(b"ftyp", b"isom\0\0\0\0mp41") + box(b"moov", bytes(50)) + box(b"mdat", bytes(900))
WAV = b"RIFF" + (904).to_bytes(4, "little") + b"WAVE" + bytes(900)
WHOLE = {
    **{f"a{each}": picture(suffix=each) for each in (".jpg", ".png", ".webp", ".avif", ".gif")},
    "a.svg": SVG,
    "a.pdf": PDF,
    "a.mp4": MP4,
    "a.wav": WAV,
    "a.zip": zipped("a.txt"),
    "a.docx": zipped("word/document.xml"),
    "a.odt": zipped("mimetype", "application/vnd.oasis.opendocument.text"),
}


async def stored(gateway):
    tables = ("files", "originals", "chunks")
    return [(await gateway.sql(f"select count(*) from {{p}}_{name}"))[0][0] for name in tables]


async def test_the_type_is_told_from_the_bytes_and_a_cut_file_is_refused(gateway):
    for name, data in WHOLE.items():
        cut = await send(gateway.author, data[: len(data) * 9 // 10], name)
        assert refusal(cut) == (422, "media.damaged"), name
    assert await stored(gateway) == [0, 0, 0]
    for name, data in WHOLE.items():
        assert (await send(gateway.author, data, "a")).json()["name"] == name
    renamed = (await send(gateway.author, WHOLE["a.png"], "C:\\up\\été 1.2.JPG")).json()
    assert (renamed["name"], renamed["type"]) == ("été 1.2.png", "image/png")
    assert (await stored(gateway))[:2] == [len(WHOLE) + 1, len(WHOLE)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
async def test_a_table_is_a_download_of_the_same_bytes(editor, encoding):
    table = "post;coût\r\nroads;12\r\n".encode(encoding)
    served = await get(editor, await upload(editor, table, "Budget.CSV"))
    assert (served.content, served.headers["content-type"]) == (table, "text/csv")
    assert served.headers["content-disposition"].startswith("attachment")


async def test_bad_uploads_name_their_cause_and_leave_nothing(launch):
    gateway = await launch(media={"max_bytes": 100_000, "max_pixels": 500_000})
    author, heic = gateway.author, box(b"ftyp", b"heic\0\0\0\0mif1") + bytes(99)
    for data, name, expected in [
        (b"", "a.jpg", (422, "media.damaged")),
        (b"<!doctype html><script>1</script>", "a.jpg", (415, "media.unsupported_type")),
        (
            b"<html><svg xmlns='http://www.w3.org/2000/svg'/></html>",
            "a.svg",
            (415, "media.unsupported_type"),
        ),
        (zipped("a.txt"), "a.docx", (415, "media.mislabelled")),
        (b"MZ\0\0", "a.txt", (415, "media.unsupported_type")),
        (b"alert(1)", "a.js", (415, "media.unsupported_type")),
        (SVG, "a.html", (415, "media.mislabelled")),
        (MP4, "a.jpg", (415, "media.mislabelled")),
        (picture(1000, 501), "a.jpg", (413, "request.too_large")),
        (PDF[-100_001:], "a.pdf", (413, "request.too_large")),
        (PDF, "a.pdf", (413, "request.too_large")),
    ]:
        assert refusal(await send(author, data, name)) == expected, name
    assert "HEIC" in (await send(author, heic, "a.heic")).text
    assert refusal(await send(author, SVG, focalX="2")) == (422, "request.invalid")
    assert refusal(await send(author, SVG, alt="\0")) == (422, "request.invalid")
    assert refusal(await send(gateway.anonymous, SVG)) == (401, "auth.required")
    assert refusal(await send(gateway.reader, SVG)) == (403, "auth.forbidden")

    async def endless():
        yield HEAD
        while True:
            yield bytes(10_000)

    for content, headers, expected in [
        (SVG, {}, (400, "request.malformed")),
        (HEAD + SVG, FORM, (422, "media.damaged")),
        (b"--b--", FORM, (422, "request.invalid")),
        (endless(), FORM, (413, "request.too_large")),
    ]:
        sent = await gateway.http.post("/_media", content=content, headers=author.headers | headers)
        assert refusal(sent) == expected
    assert await stored(gateway) == [0, 0, 0]


@given(st.sampled_from(sorted(WHOLE)), st.integers(0, 120), st.binary(max_size=9), st.integers(1))
def test_changed_bytes_give_a_type_or_a_refusal(name, place, noise, length):
    data = WHOLE[name][:place] + noise + WHOLE[name][place + len(noise) : length]
    try:
        outcome = formats.identify(io.BytesIO(data), name).media_type
    except Refusal as refused:
        outcome = refused.code
    assert outcome in {*formats.EXTENSIONS, "media.damaged", "media.unsupported_type"}


async def test_a_recording_gets_a_player_and_a_document_a_link(editor):
    film, report = await upload(editor, MP4, "<film>"), await upload(editor, PDF)
    entry = await editor.create(body=f"![](media:{film}) ![Report](media:{report})")
    page = html.fromstring((await editor.publication(entry, "html"))["html"])
    assert page.xpath("//video[@controls]/@src") == [f"https://press.example/_media/{film}"]
    assert page.xpath("//a/text()") == ["<film>.mp4", "Report"]


async def test_a_file_never_runs_as_a_page(editor):
    response = await get(editor, await upload(editor, SVG, 'é";\r\nx.svg'))
    assert response.content == SVG
    assert "sandbox" in response.headers["content-security-policy"].split("; ")
    assert response.headers["content-disposition"].startswith("attachment; filename*=UTF-8''%C3%A9")
    assert response.headers["x-content-type-options"] == "nosniff"


@pytest.mark.port
async def test_ranges_and_validators(editor):
    for id in (await upload(editor, PDF), await upload(editor)):
        whole = await get(editor, id)
        data, tag = whole.content, whole.headers["etag"]
        assert "content-encoding" not in whole.headers
        middle = min(2**18, len(data) // 2)
        for wanted, part in [
            ("0-0", data[:1]),
            (f"{middle - 1}-{middle}", data[middle - 1 : middle + 1]),
            ("100-", data[100:]),
            ("-7", data[-7:]),
            ("5-99999999", data[5:]),
        ]:
            response = await get(editor, id, range=f"bytes={wanted}", **{"if-range": tag})
            assert (response.status_code, response.content) == (206, part)
        assert response.headers["content-range"] == f"bytes 5-{len(data) - 1}/{len(data)}"
        assert (await get(editor, id, range=f"bytes={len(data)}-")).status_code == 416
        assert (await get(editor, id, range="bytes=0-1", **{"if-range": '"old"'})).content == data
        assert (await get(editor, id, **{"if-none-match": f"W/{tag}"})).status_code == 304
        head = await editor.http.head(f"/_media/{id}", headers=editor.headers)
        assert head.headers["content-length"] == str(len(data))


async def start(url, line, token, body=b""):
    """Begin a request by hand, and go no further."""
    reader, writer = await asyncio.open_connection(url.host, url.port, limit=1024)
    head = f"{line} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\n"
    if body:
        head += f"Content-Type: {FORM['content-type']}\r\nContent-Length: 99999999\r\n"
    writer.write(head.encode() + b"\r\n" + body)
    await writer.drain()
    return reader, writer


@pytest.mark.port
async def test_slow_transfers_hold_no_connection(launch):
    gateway = await launch(pool_size=4)
    editor, url = gateway.editor, gateway.http.base_url
    id = await upload(editor, PDF[:-7] * 12 + b"%%EOF")
    uploads = [await start(url, "POST /_media", editor.token, HEAD + PDF) for _ in range(5)]
    downloads = [await start(url, f"GET /_media/{id}", editor.token) for _ in range(5)]
    for reader, _ in downloads:
        assert await reader.readline() == b"HTTP/1.1 200 OK\r\n"
    async with asyncio.timeout(5):
        await upload(editor)
    assert gateway.traffic.held < 2**22
    for _, writer in uploads + downloads:
        writer.transport.abort()
    assert (await stored(gateway))[0] == 2


async def test_a_killed_server_leaves_nothing_of_an_upload(masthead, tmp_path):
    (temporary := tmp_path / "tmp").mkdir()
    token, server = masthead.token(), masthead.serve("--no-tasks", TMPDIR=str(temporary))
    async with http_client(server.url) as http:
        _, writer = await start(http.base_url, "POST /_media", token, HEAD + PDF * 20)
        assert await Client(http, token)("{ mediaLibrary { totalCount } }") == {"totalCount": 0}
    server.kill()
    server.wait()
    writer.transport.abort()
    assert list(temporary.iterdir()) == []
