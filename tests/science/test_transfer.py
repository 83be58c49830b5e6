"""Transfer between real instruments, through HTTP."""

import pytest

from tests.support.transfer_trials import Corn


@pytest.mark.parametrize(("new", "third"), [("mp5", "mp6"), ("mp6", "mp5")])
def test_corn_after_pds_is_nearly_as_good_as_a_native_model(client, new, third):
    corn = Corn(client)
    version = corn.transferred(corn.calibrated("m5", "pls"), new, "pds", seed=0)

    own, native = corn.score(version, new), corn.score(corn.calibrated(new, "pls"), new)

    assert all(own.rmsep <= 1.5 * native.rmsep)
    assert own.rejected <= 0.05
    assert own.covered >= 0.9
    assert corn.score(version, "m5").rejected >= 0.95
    assert corn.score(version, third).rejected >= 0.8


@pytest.mark.parametrize("method", ["pls", "auto"])
def test_without_a_transfer_the_other_corn_instruments_are_rejected(client, method):
    corn = Corn(client)
    source = corn.calibrated("m5", method)
    own, *foreign = (corn.score(source, each).rejected for each in ("m5", "mp5", "mp6"))
    assert own <= 0.05
    assert min(foreign) >= 0.95
