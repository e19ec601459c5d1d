"""What a basket costs."""

from dataclasses import dataclass
from decimal import Decimal

FREE_SHIPPING_FROM = Decimal("50.00")
SHIPPING = Decimal("4.90")


@dataclass
class Line:
    price: Decimal
    quantity: int


class Cart:
    def __init__(self, lines):
        self.lines = lines

    def subtotal(self):
        return sum(line.price * line.quantity for line in self.lines)

    def shipping(self):
        if self.subtotal() >= FREE_SHIPPING_FROM:
            return Decimal(0)
        return SHIPPING

    def total(self):
        return self.subtotal() + self.shipping()
