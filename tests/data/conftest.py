import pytest

from verify.data.datasets import load
from verify.data.reader import Format


@pytest.fixture
def read(tmp_path):
    def read_text(text, response=None, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        form = {name: options.pop(name) for name in Format.__annotations__ if name in options}
        return load(path, response, form=Format(**form), **options)

    return read_text
