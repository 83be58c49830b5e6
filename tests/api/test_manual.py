import re
from pathlib import Path

import pytest

from tests.support.payloads import created

PAGE = Path(__file__).resolve().parents[2] / "docs" / "api.md"


def test_the_first_calibration_works_as_written(client):
    pattern = r"for `POST (\S+)`.*?```json\n(.*?)```"
    requests = re.findall(pattern, PAGE.read_text(encoding="utf-8"), re.DOTALL)

    _, prediction = (created(client.post(url, content=body)) for url, body in requests)

    (result,) = prediction["results"]
    assert result["recovery"]["percent"] == pytest.approx(100, abs=1)
