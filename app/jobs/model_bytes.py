"""A model as the two byte strings that the database and the pipes carry."""

import json

from app.analysis.model import Model
from app.analysis.stored_model import StoredModel
from app.db.arrays import decode_arrays, encode_arrays


def encode_model(stored: StoredModel) -> list[bytes]:
    return [json.dumps(stored.document).encode(), encode_arrays(stored.arrays)]


def decode_model(document: bytes, arrays: bytes) -> Model:
    return Model.unpack(StoredModel(json.loads(document), decode_arrays(arrays)))
