"""Fetches a data file once. Whatever is not the whole of the file that was asked for is never saved."""

import http.client
import os
import re
import string
import urllib.error
import urllib.request
import uuid
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

from ... import leftovers
from ...errors import DataError
from .documents import HTML_ENDINGS

TIMEOUT_SECONDS = 60
MAX_DOWNLOAD_BYTES = 100_000_000_000
_PAGE_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype\s+html|!--|\?xml|(?:html|head|body|script|meta|title|h1)\b)", re.I
)
_FIRST_BYTES = {".gz": b"\x1f\x8b", ".xlsx": b"PK", ".parquet": b"PAR1"}
_BY_HAND = "check the address in a browser; you can also save the file there yourself; it is then not fetched"


def download(url: str, folder: Path, name: str) -> Path:
    """The file `name` in `folder`, fetched from `url` if it is absent."""
    target = folder / name
    if target.exists():
        return target
    if not target.resolve().is_relative_to(folder.resolve()) or target.is_symlink():
        raise DataError(f"{name} is outside the data folder, or a link", "give `download()` a path inside the folder")
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with leftovers.afterwards(draft.unlink):
            with draft.open("xb") as file:
                _transfer(url, file)
                file.flush()
                os.fsync(file.fileno())
            _refuse_other_content(draft, url, target.suffix.lower())
            # Another run may have fetched it meanwhile.
            if not target.exists():
                draft.replace(target)
    except urllib.error.HTTPError as fault:
        raise DataError(f"{url} answered with the error {fault.code}, so nothing was saved", _BY_HAND) from None
    except (http.client.HTTPException, OSError, ValueError) as fault:
        reason = getattr(fault, "reason", None) or getattr(fault, "strerror", None) or fault
        raise DataError(f"{url} could not be fetched into {name}: {reason}", _BY_HAND) from None
    return target


def _transfer(url: str, file: BinaryIO) -> None:
    request = urllib.request.Request(quote(url, safe=string.punctuation), headers={"User-Agent": "textspec"})
    with _web_only_opener().open(request, timeout=TIMEOUT_SECONDS) as response:
        if response.status != http.HTTPStatus.OK:
            raise ValueError(f"the answer had the status {response.status}, and not the file")
        promised = int(response.headers.get("Content-Length", -1))
        while max(promised, file.tell()) <= MAX_DOWNLOAD_BYTES and (chunk := response.read(1 << 20)):
            file.write(chunk)
    if max(promised, file.tell()) > MAX_DOWNLOAD_BYTES:
        raise ValueError(f"it is over {MAX_DOWNLOAD_BYTES:,} bytes")
    if file.tell() < promised:
        raise ValueError(f"the transfer was cut after {file.tell():,} of {promised:,} bytes")


def _web_only_opener() -> urllib.request.OpenerDirector:
    """Unlike the default opener, it follows no address or redirect to a local file or an FTP server."""
    opener = urllib.request.OpenerDirector()
    for handler in (
        urllib.request.ProxyHandler(),
        urllib.request.UnknownHandler(),
        urllib.request.HTTPHandler(),
        urllib.request.HTTPSHandler(),
        urllib.request.HTTPDefaultErrorHandler(),
        urllib.request.HTTPRedirectHandler(),
        urllib.request.HTTPErrorProcessor(),
    ):
        opener.add_handler(handler)
    return opener


def _refuse_other_content(draft: Path, url: str, ending: str) -> None:
    """Servers often send a sign-in or error page with the status of success."""
    with draft.open("rb") as file:
        start = file.read(1024)
    if ending not in HTML_ENDINGS and _PAGE_START.match(start):
        raise DataError(
            f"{url} sent a web page and not the data, so nothing was saved",
            'use the address of the file itself (often behind "Raw" or "Download"), which must need no sign-in',
        )
    if not start or not start.startswith(_FIRST_BYTES.get(ending, b"")):
        raise DataError(f"{url} sent nothing that could be a {ending or 'data'} file, so nothing was saved", _BY_HAND)
