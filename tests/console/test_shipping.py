import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

CHECKOUT = Path(__file__).resolve().parents[2]


def test_the_wheel_holds_every_template_and_static_file(tmp_path):
    (wheel,) = WheelBuilder(str(CHECKOUT)).build(directory=str(tmp_path), versions=["standard"])
    needed = {
        path.relative_to(CHECKOUT).as_posix()
        for pattern in ("*.html", "*.css", "*.js")
        for path in (CHECKOUT / "app" / "console").rglob(pattern)
    }

    with zipfile.ZipFile(wheel) as archive:
        assert "app/console/templates/layout.html" in needed <= set(archive.namelist())
