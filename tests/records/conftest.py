from pathlib import Path

import pytest

from tests.records.charts import Loader


@pytest.fixture
def load_files(tmp_path: Path) -> Loader:
    return Loader(tmp_path)
