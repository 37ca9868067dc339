import { Currency } from "./currency";

export class Money {
  constructor(
    private readonly cents: number,
    readonly currency: Currency = Currency.Euro,
  ) {}

  plus(other: Money): Money {
    return new Money(this.cents + other.cents, this.currency);
  }

  negated(): Money {
    return new Money(0 - this.cents, this.currency);
  }

  percent(rate: number): Money {
    // The fault: Math.round takes -0.5 to 0 but 0.5 to 1, so a refund can be a cent short of its charge.
    return new Money(Math.round((this.cents * rate) / 100), this.currency);
  }
}
