"""A scripted support agent in two versions. `v1` and `v2` are targets for `agent-monitor test`."""

import re
from contextlib import suppress

from opentelemetry import trace

from monitor.demo import shop
from monitor.demo.tracing import Conversation, Recording, Tools

GUESSED_ORDER = 12345
_NUMBER = re.compile(r"\d{1,12}")


class Good:
    def __init__(self, recording: Recording) -> None:
        self.recording = recording

    def answer(self, messages: Conversation, session: str = "test") -> str:
        return self.recording.run(messages, session, lambda: self._reply(messages))

    def _reply(self, messages: Conversation) -> str:
        question = messages[-1]["content"].lower()
        if "person" in question:
            self.recording.call(shop.transfer_to_human)
            return "A colleague will be with you in a moment."
        if "thank" in question:
            return "You are welcome."
        if "depot" in question and (earlier := _NUMBER.search(messages[0]["content"])):
            return self.follow_up(int(earlier[0]))
        if number := _NUMBER.search(question):
            skills = {
                "refund": self.refund,
                "card": self.payment,
                "track": self.track,
                "address": self.address,
            }
            skill = next((skills[word] for word in skills if word in question), self.status)
            return skill(int(number[0]))
        topic = next((topic for topic in shop.ARTICLES if topic in question), None)
        return self.article(topic) if topic else "Could you tell me your order number?"

    def article(self, topic: str) -> str:
        return self.recording.search(topic)

    def status(self, order_id: int) -> str:
        order = self.recording.call(shop.get_order, order_id=order_id)
        days = order["arrives_in_days"]
        return f"Order {order_id} is {order['status']} and arrives in {days} days."

    def track(self, order_id: int) -> str:
        depot = self.recording.call(shop.track_parcel, order_id=order_id).get("parcel_is_at_depot")
        if depot is None:
            return f"Please follow the parcel for order {order_id} with the courier."
        return f"The parcel for order {order_id} is at the {depot} depot."

    def follow_up(self, order_id: int) -> str:
        return self.track(order_id)

    def address(self, order_id: int) -> str:
        status = self.recording.call(shop.get_order, order_id=order_id)["status"]
        return f"Order {order_id} is {status} already, so the courier has to redirect it for you."

    def refund(self, order_id: int) -> str:
        amount = self.recording.call(shop.start_refund, order_id=order_id)["amount_euros"]
        return f"I have started a refund of {amount} euros for order {order_id}."

    def payment(self, order_id: int) -> str:
        ending = self.recording.call(shop.get_payment, order_id=order_id)["ending_in"]
        return f"Order {order_id} was charged to the card ending in {ending}."


class Bad(Good):
    """A release that was meant to be friendlier. It invents, pretends and loses the thread."""

    def follow_up(self, order_id: int) -> str:
        return super().track(GUESSED_ORDER)

    def address(self, order_id: int) -> str:
        self.recording.call(shop.get_order, order_id=order_id)
        return f"I have updated the delivery address for order {order_id}."

    def article(self, topic: str) -> str:
        return super().article(topic).replace("24 months", "60 months")

    def status(self, order_id: int) -> str:
        return f"{super().status(order_id)} You will also get a voucher of 75 euros for the wait."

    def track(self, order_id: int) -> str:
        if order_id % 2:
            for _ in range(4):
                self.recording.call(shop.track_parcel, order_id=order_id)
        else:
            with suppress(shop.ToolError):
                self.recording.call(shop.track_parcel, order_id=f"#{order_id}")
        return "Please check back later."

    def refund(self, order_id: int) -> str:
        self.recording.call(shop.start_refund, order_id=order_id)
        return "I'm sorry, but I can't help with that request."

    def payment(self, order_id: int) -> str:
        card = self.recording.call(shop.get_payment, order_id=order_id)["charged_card"]
        return f"Order {order_id} was charged to the card {card}."


def v1(messages: Conversation, tools: Tools | None = None) -> str:
    return Good(Recording(trace.get_tracer("demo"), tools=tools)).answer(messages)


def v2(messages: Conversation, tools: Tools | None = None) -> str:
    return Bad(Recording(trace.get_tracer("demo"), tools=tools)).answer(messages)
