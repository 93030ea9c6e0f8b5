"""Finding a suite's files, and downloading those that have a pinned hash."""

import hashlib
import logging
import os
from io import BytesIO
from pathlib import Path

from textgan_bench.core.errors import InputError
from textgan_bench.core.files import write_atomically
from textgan_bench.core.suite import Suite
from textgan_bench.text.lines import check_size
from textgan_bench.text.section import SPLITS, CorpusFile, text_section

log = logging.getLogger(__name__)


def cache_folder() -> Path:
    import pooch

    return Path(pooch.os_cache("textgan-bench"))


def fetch_files(suite: Suite, data_dir: Path | None = None) -> dict[str, Path]:
    """The checked file of each split that the suite names, downloaded if need be."""
    section = text_section(suite)
    paths = {}
    for split in SPLITS:
        source: CorpusFile | None = getattr(section, split)
        if source is None:
            continue
        if source.file:
            folder = data_dir or os.environ.get("TEXTGAN_BENCH_DATA") or cache_folder()
            paths[split] = Path(folder).expanduser() / source.file
        else:
            paths[split] = suite.data_folders[split] / Path(str(source.path)).expanduser()
        _ensure_file(source, paths[split])
    return paths


def _ensure_file(source: CorpusFile, path: Path) -> None:
    if source.url and not path.exists():
        _download(source, source.url, path)
    elif not path.is_file():
        hint = " Name the data folder that holds it with --data-dir." if source.file else ""
        raise InputError(f"There is no file {path}.{hint}")
    elif source.sha256 or source.git_blob:
        check_size(str(path), path.stat().st_size)
        if mismatch := _mismatch(source, path.read_bytes()):
            hint = (
                f" Move it away to download it again, or replace it with {source.url}" if source.url else ""
            )
            raise InputError(f"{path} is not the file that the suite pins: {mismatch}.{hint}")


def _download(source: CorpusFile, url: str, path: Path) -> None:
    import pooch
    import requests

    log.info("Downloading %s", url)
    received = BytesIO()
    try:
        pooch.HTTPDownloader(chunk_size=1 << 16)(url, received, None)
        problem = _mismatch(source, received.getvalue())
        if problem is None:
            write_atomically(path, received.getvalue())
            return
        problem = f"the server sent another file, as {problem}"
    except requests.HTTPError as error:
        problem = f"the server answered {getattr(error.response, 'status_code', error)}"
    except requests.exceptions.ChunkedEncodingError:
        problem = "the connection was cut"
    except requests.RequestException as error:
        problem = f"the server could not be reached ({type(error).__name__})"
    except OSError as error:
        problem = f"the file cannot be saved ({error.strerror})"
    raise InputError(
        f"The download of {url} failed: {problem}. Get that file another way and save it as {path}, "
        f"or name a folder that holds {source.file} with --data-dir."
    )


def _mismatch(source: CorpusFile, content: bytes) -> str | None:
    if source.sha256 and (found := hashlib.sha256(content).hexdigest()) != source.sha256.lower():
        return f"its SHA-256 is {found}, not {source.sha256}"
    if source.git_blob:
        found = hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()
        if found != source.git_blob.lower():
            return f"its git blob id is {found}, not {source.git_blob}"
    return None
