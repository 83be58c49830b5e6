from app.api import examples
from app.solvers.reaction_simulation import reaction
from tests.support.payloads import decompose
from tests.support.reactions import timed_spectra


def test_the_default_method_suits_the_kind_of_spectra(client):
    series = decompose(client, timed_spectra(reaction(0, channels=40)))
    landscapes = decompose(client, examples.DECOMPOSITION["spectra"])

    assert (series["method"]["name"], series["components"]) == ("mcr_als", 3)
    assert landscapes["method"]["name"] == "parafac"
