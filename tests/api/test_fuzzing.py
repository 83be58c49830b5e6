import pytest

from tests.support.fuzzing import fuzz


@pytest.mark.parametrize("database", ["postgresql"])
def test_generated_requests_get_documented_answers(service, tmp_path):
    assert fuzz(service.serve().client, tmp_path, examples=4) > 100
