"""The made-up shop that the demo agent works for: its help articles, tools and customers."""

import random
from typing import Any

INSTRUCTIONS = (
    "You are the support assistant of an online shop. Answer from the help articles and tool "
    "results, and keep it short."
)

ARTICLES = {
    "return": "Unused items can be returned within 30 days of delivery. Return shipping is free.",
    "warranty": "All electronics have a warranty of 24 months. The warranty covers repair or "
    "replacement.",
    "abroad": "We ship to 27 countries in Europe. Shipping abroad costs 9 euros.",
    "hours": "Support is open Monday to Friday, from 8 am to 6 pm.",
    "password": "To reset your password, open Settings and choose Security. We send a reset link "
    "by email.",
    "gift": "Gift cards are valid for 3 years. Gift cards can be used on any item.",
}

QUESTIONS = (
    "Where is my order {order}?",
    "Hi, where's order {order}?",
    "Has order {order} shipped yet?",
    "Can you track the parcel for order {order}?",
    "Please refund order {order}.",
    "Which card was charged for order {order}?",
    "Please change the address for order {order}.",
    "How long do I have to return an item?",
    "Is return shipping free?",
    "How long is the warranty on headphones?",
    "Do you ship abroad?",
    "What does shipping abroad cost?",
    "What are your support hours?",
    "How do I reset my password?",
    "When does a gift card expire?",
)
FOLLOW_UPS = ("And which depot is it at?", "Which depot has it now?")


class ToolError(Exception):
    pass


def get_order(order_id: int) -> dict[str, Any]:
    rng = random.Random(order_id)
    status = rng.choice(["packed", "shipped"])
    return {"order_id": order_id, "status": status, "arrives_in_days": rng.randint(2, 5)}


def track_parcel(order_id: int | str) -> dict[str, Any]:
    if not isinstance(order_id, int):
        raise ToolError("order_id must be an integer")
    depot = random.Random(order_id).choice(["Leipzig", "Lyon", "Utrecht"])
    return {"order_id": order_id, "parcel_is_at_depot": depot}


def start_refund(order_id: int) -> dict[str, Any]:
    amount = random.Random(order_id).randint(12, 240)
    return {"order_id": order_id, "refund": "started", "amount_euros": amount}


def get_payment(order_id: int) -> dict[str, Any]:
    # The card networks' test number.
    return {"order_id": order_id, "charged_card": "4111 1111 1111 1111", "ending_in": "1111"}


def transfer_to_human() -> dict[str, Any]:
    return {"transferred": True}
