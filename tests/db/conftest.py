import pytest

from app.db.migrate import open_database
from app.settings import Settings


@pytest.fixture
def engine(service):
    settings = Settings(data_dir=service.folder, database_url=service.database_url)
    with open_database(settings) as engine:
        yield engine
