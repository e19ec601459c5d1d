"""Charging a card through the gateway."""

import time


def charge(gateway, order):
    attempts = 3
    for attempt in range(attempts):
        reply = gateway.charge(order.total, idempotency_key=order.id)
        if reply.status != "timeout":
            return reply
        time.sleep(2**attempt)
    raise TimeoutError(f"the gateway did not answer for order {order.id}")


def refund(gateway, order, amount):
    if amount > order.total:
        raise ValueError("a refund cannot exceed the order's total")
    return gateway.refund(order.charge_id, amount)
