"""The floor for a stored prediction: a FastAPI route that parses the body and commits one row."""

import socket
import sqlite3
import threading

import numpy as np
import sqlalchemy as sa
import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel


class Sample(BaseModel):
    id: str
    values: list[float]


class Spectra(BaseModel):
    kind: str
    axis: list[float]
    axis_unit: str
    samples: list[Sample]


class Body(BaseModel):
    spectra: Spectra


def serve() -> None:
    engine, turn = sa.create_engine("sqlite:///bare.db"), threading.Lock()
    rows = sa.Table(
        "rows",
        sa.MetaData(),
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("array", sa.LargeBinary),
    )

    @sa.event.listens_for(engine, "connect")
    def as_durable_as_ours(connection: sqlite3.Connection, _record: object) -> None:
        connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL")

    rows.create(engine)
    app = FastAPI()
    app.get("/health")(lambda: {})

    @app.post("/rows", status_code=201)
    def store(body: Body) -> dict[str, int]:
        array = np.array([sample.values for sample in body.spectra.samples]).tobytes()
        with turn, engine.begin() as connection:
            return {"id": connection.execute(rows.insert(), {"array": array}).lastrowid}

    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"Serving on http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


if __name__ == "__main__":
    serve()
