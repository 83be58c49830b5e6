from contextlib import contextmanager

from tests.harness.calls import fitted, listed, post, unique, unknowns, with_samples
from tests.harness.service import eventually
from tests.support.payloads import predict


@contextmanager
def dropping(client, calibration, path, layout, **settings):
    """Gives a function that waits for the latest delivery's attempts."""
    target = {"kind": "folder", "path": str(path), "layout": layout}
    body = {"name": unique(), "target": target, "calibrations": [calibration["name"]]} | settings
    made = post(client, "/v1/destinations", body, 201)["id"]

    def latest(attempts=1):
        (found, *_) = listed(client, "deliveries", destination_id=made)
        return len(found["attempts"]) >= attempts and found

    yield lambda attempts=1: eventually(lambda: latest(attempts))
    client.delete(f"/v1/destinations/{made}")


def test_senaite_gets_only_what_it_would_read_rightly(client, tmp_path):
    calibration = fitted(client)
    ids = [
        {"id": "P,1"},
        {"id": "end-1"},
        {"id": "=1+1"},
        {"id": "bad", "values": [9.0, -9.0] * 15},
    ]
    with dropping(
        client,
        calibration,
        tmp_path,
        {"name": "senaite"},
        analytes={"a": {"keyword": "Alpha"}, "b": {}},
    ) as wait:
        run = predict(client, calibration, with_samples(unknowns(5), *ids))
        delivery = wait()

    (file,) = tmp_path.iterdir()
    a, b = (result["reported"] for result in run["results"][-2:])
    assert file.read_text() == f"SampleID,Alpha,b,end\ns4,{a},{b},end\n"
    assert [each["result_id"] for each in delivery["held_back"]] == [
        r["id"] for r in run["results"][:-2]
    ]
    assert listed(client, "deliveries", held_back=True)[0] == delivery


def test_a_missing_folder_is_tried_again_and_a_resend_takes_a_new_name(client, tmp_path):
    calibration, folder = fitted(client), tmp_path / "share"
    columns = {"sample_id": "Probe", "concentration": "Wert", "qualifier": "Q", "verdict": "V"}
    layout = {"name": "csv", "columns": columns, "delimiter": ";", "decimal_mark": ","}
    with dropping(client, calibration, folder, layout) as wait:
        run = predict(client, calibration, unknowns(1))
        failed = wait()
        folder.mkdir()
        eventually(lambda: wait()["status"] == "delivered")
        post(client, f"/v1/deliveries/{failed['id']}/resend")
        eventually(lambda: wait()["status"] == "delivered")

    assert "No such file" in failed["attempts"][0]["outcome"]
    first, second = (file.read_text() for file in folder.iterdir())
    value = repr(run["results"][0]["concentration"]).replace(".", ",")
    assert first == second
    assert first.splitlines()[:2] == ["Probe;Wert;Q;V", f"s0;{value};=;ok"]
