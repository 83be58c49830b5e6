"""Where the fixtures are, and what each holds."""

from pathlib import Path

RELEASES = Path(__file__).with_name("releases")
DATABASE, EXPORT, ANSWERS = "assayd-data/assayd.db", "exported-calibration", "answers.json"
COLLECTIONS = (
    "datasets",
    "calibrations",
    "predictions",
    "results",
    "validations",
    "decompositions",
    "destinations",
    "deliveries",
    "jobs",
)

# The names of the calibrations that have a part of their own to play.
EXPORTED, ROUTINE, WAITING = "with-scatter", "routine", "waiting"
UPLOAD = b"id,1100,1200,1300\r\nlot-1,0.41,0.52,0.47\r\nlot-2,0.43,0.55,0.48\r\n"
