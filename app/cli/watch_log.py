"""What `assayd watch` prints."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from app.cli.remote import Exit, exit_code, print_json
from app.cli.results_view import is_reportable, show_prediction
from app.cli.terminal import say
from app.client.connection import Document
from app.client.errors import ServiceError
from app.errors import AssaydError


class WatchLog:
    def __init__(self, folder: Path, as_json: bool) -> None:
        self._folder, self._as_json = folder, as_json
        self._faults: dict[Path, Exit] = {}

    @property
    def exit_code(self) -> int:
        return max(self._faults.values(), default=0)

    def started(self, calibration: str, url: str) -> None:
        self._event("started", self._folder, f"Watching, for '{calibration}' at {url}.", None, {})

    def predicted(self, file: Path, prediction: Document) -> None:
        if is_reportable(prediction):
            self._faults.pop(file, None)
        else:
            self._faults[file] = Exit.NOT_REPORTABLE
        self._event("result", file, "Its result is beside it.", None, {"prediction": prediction})
        if not self._as_json:
            with suppress(OSError):
                show_prediction(prediction)

    def refused(self, file: Path, error: ServiceError) -> None:
        self._faults[file] = Exit.REFUSED
        self._problem("error", file, "REFUSED.", "red", error)

    def missed(self, file: Path) -> None:
        text = "It changed while it waited. If that was a new measurement, the one before is lost."
        self._event("missed", file, text, "red", {})

    def waiting(self, subject: Path, why: AssaydError) -> None:
        is_key = exit_code(why) is Exit.KEY_REFUSED
        self._faults[subject] = Exit.KEY_REFUSED if is_key else Exit.TRY_LATER
        self._problem("waiting", subject, "Waiting.", "yellow", why)

    def _problem(self, event: str, path: Path, word: str, colour: str, error: AssaydError) -> None:
        text = f"{word} {error.detail} [{error.code}]"
        self._event(event, path, text, colour, {"code": error.code, "detail": error.detail})

    def _event(self, event: str, path: Path, text: str, colour: str | None, more: Document) -> None:
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        name = path if path == self._folder else path.relative_to(self._folder)
        with suppress(OSError):  # a closed console or a full log must not stop the results
            if self._as_json:
                print_json({"time": now, "event": event, "path": str(path)} | more)
            else:
                say(f"{now} {name}: {text}", colour)
