from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.harness.calls import fitted, read_feed, refused, unknowns, with_samples
from tests.support.payloads import post_prediction, predict


def test_the_feed_leaves_out_drafts_and_the_numbers_of_rejected_results(api):
    _, cursor = read_feed(api)
    predict(api, fitted(api, approve=False), unknowns())
    run = predict(api, fitted(api), with_samples(unknowns(), {}, {"values": [9.0, -9.0] * 15}))

    items, end = read_feed(api, cursor)

    assert items[:2] == run["results"][:2]
    assert [(r["verdict"], r["estimate"], r["concentration"]) for r in items[2:]] == [
        ("rejected", None, None)
    ] * 2
    assert read_feed(api, end) == ([], end)


def test_csv_has_the_chosen_columns_and_its_cursor_in_a_header(client):
    _, cursor = read_feed(client)
    run = predict(client, fitted(client), unknowns(prefix="@x"))
    layout = {
        "format": "csv",
        "columns": "sample_id:Probe,reported,qualifier,verdict,supersedes,result_id",
        "delimiter": ";",
        "decimal_mark": ",",
    }

    page = client.get("/v1/results/feed", params=layout | {"cursor": cursor, "limit": 1})

    reported = run["results"][0]["reported"].replace(".", ",")
    assert page.text.splitlines() == [
        "Probe;reported;qualifier;verdict;supersedes;result_id",
        f"'@x0;{reported};=;ok;;{run['results'][0]['id']}",
    ]
    assert read_feed(client, page.headers["next-cursor"])[0] == run["results"][1:]
    bare = client.get("/v1/results/feed", params=layout | {"columns": "sample_id,concentration"})
    assert "`qualifier`" in refused(bare, 422, "invalid_request")


def test_a_cursor_from_another_history_is_refused(client):
    predict(client, fitted(client), unknowns())
    for cursor in ("1-00000000", "999999999-00000000"):
        refused(client.get("/v1/results/feed", params={"cursor": cursor}), 409, "unknown_cursor")


@pytest.mark.parametrize("database", ["postgresql"])
def test_a_slow_commit_cannot_fall_behind_a_reader(service):
    client = service.serve().client
    calibration = fitted(client)
    with psycopg.connect(service.database_url, autocommit=True) as database:
        database.execute("""
            CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN PERFORM pg_sleep(random() * random() * 0.02); RETURN NULL; END $$;
            CREATE TRIGGER dawdle AFTER INSERT ON feed FOR EACH ROW EXECUTE FUNCTION dawdle()
        """)

    seen, cursor = [], "0"
    with ThreadPoolExecutor(8) as threads:
        runs = [threads.submit(predict, client, calibration, unknowns(1)) for _ in range(80)]
        while not all(run.done() for run in runs):
            items, cursor = read_feed(client, cursor)
            seen += items
    seen += read_feed(client, cursor)[0]

    stored = [result["id"] for run in runs for result in run.result()["results"]]
    assert sorted(result["id"] for result in seen) == sorted(stored)


def test_a_time_that_has_no_place_in_utc_cannot_block_the_feed(client):
    unset = with_samples(unknowns(), {"measured_at": "0001-01-01T00:00:00+01:00"})
    assert "measured_at" in refused(
        post_prediction(client, fitted(client), unset), 422, "invalid_request"
    )


def test_a_correction_names_the_result_that_the_lims_has(client):
    calibration, (_, cursor) = fitted(client), read_feed(client)
    first = predict(client, calibration, unknowns(1))
    rerun = {"prediction_id": first["id"], "reason": "again"}
    held = predict(
        client, calibration, with_samples(unknowns(2), {}, {"role": "qc_blank"}), supersedes=rerun
    )
    third = predict(
        client, calibration, unknowns(2), supersedes=rerun | {"prediction_id": held["id"]}
    )

    had, _, correction, _, new, _ = read_feed(client, cursor)[0]

    assert third["results"][0]["supersedes"]["result_id"] == held["results"][0]["id"]
    assert (correction["supersedes"]["result_id"], new["supersedes"]) == (had["id"], None)
