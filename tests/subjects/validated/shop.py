from datetime import date
from decimal import Decimal
from typing import Annotated, Optional

from pydantic import (
    AfterValidator,
    BaseModel,
    Field,
    conint,
    field_validator,
    model_validator,
    validate_call,
)


def even(n):
    if n % 2:
        raise ValueError("odd")
    return n


class Line(BaseModel):
    sku: str = Field(pattern=r"^[A-Z]+-\d+$", max_length=7)
    qty: int = Field(ge=5, le=5000, multiple_of=5)
    price: Decimal = Field(gt=0, max_digits=4, decimal_places=1)
    pack: Annotated[int, AfterValidator(even)] = 2
    unit_name: str = Field("kg", alias="unitName", min_length=1, max_length=3)

    @field_validator("qty")
    @classmethod
    def not_unlucky(cls, v):
        assert v != 15
        return v


class Order(BaseModel):
    lines: list[Line] = Field(min_length=1, max_length=3)
    start: date
    end: date

    @model_validator(mode="after")
    def ordered(self):
        if self.end < self.start:
            raise ValueError("end first")
        return self


def total(order: Order) -> Decimal:
    return sum(line.qty * line.price for line in order.lines)


def halved(line: Line) -> int:
    return Line(sku=line.sku, qty=line.qty // 2, price=line.price).qty


@validate_call
def boxes(n: Annotated[int, Field(gt=0, le=100), AfterValidator(even)], size: conint(ge=1, le=9)) -> int:
    return n // size


class Link(BaseModel):
    user: int = Field(default=0, alias="user-id")
    next: Optional["Link"] = None
