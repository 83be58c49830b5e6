import pytest

from tests.harness.calls import refused


@pytest.mark.parametrize(("name", "role"), [("admin", "instrument"), ("assayd", "analyst")])
def test_a_key_cannot_take_the_name_of_another_kind_of_actor(client, name, role):
    refused(client.post("/v1/keys", json={"name": name, "role": role}), 409, "name_taken")
