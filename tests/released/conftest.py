import json

import pytest

from .hub import FILES


@pytest.fixture(scope="package")
def answers():
    return json.loads((FILES / "answers.json").read_text())
