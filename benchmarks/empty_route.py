"""The most that FastAPI can do: validate a prediction's body, and answer with a constant."""

from fastapi import FastAPI, Response
from pydantic import BaseModel

app = FastAPI()


class Body(BaseModel):
    data: list[dict[str, float | str | None]]


@app.post("/predict")
async def predict(body: Body) -> Response:
    return Response(b"{}", media_type="application/json")
