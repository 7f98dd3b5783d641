import pytest

from textspec.runtime.data.files.source import ReadOptions
from textspec.runtime.data.files.tables import File, Request, read_table
from textspec.runtime.data.shards import SHARD_BYTES, Shelf
from textspec.runtime.data.table import Workspace


@pytest.fixture
def read_files(tmp_path):
    """Writes `files` (a name to text or bytes, or None if it is there already), and reads them as one table."""

    def read(files, text=None, label_column=None, shard_bytes=SHARD_BYTES, **options):
        for name, content in files.items():
            if content is not None:
                (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        given = [File(str(tmp_path / name), name, name) for name in files]
        workspace = Workspace(Shelf(tmp_path / "shards", shard_bytes))
        table, read.notes = read_table(Request(given, ReadOptions(**options), label_column, text), workspace)
        read.table = table
        return table.select().to_dict(as_series=False)

    return read
