"""The transfer behind FastAPI: `python3 -m uvicorn rest_bank:app`."""

from fastapi import FastAPI
from ledger import changes
from pydantic import BaseModel, Field

app = FastAPI()


class Transfer(BaseModel):
    mode: int = Field(ge=0, le=3)
    amount: float = Field(ge=0, le=50000)


@app.post("/transfer", operation_id="transfer")
async def transfer(order: Transfer) -> dict[str, float]:
    return changes(order.mode, order.amount)
