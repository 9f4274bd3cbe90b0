"""A plain Python agent whose tools are bound in all the usual ways before replay begins."""

import functools
import threading
from concurrent.futures import ThreadPoolExecutor

REALLY_RAN = []


class Busy(Exception):
    def __init__(self, message, seconds):
        super().__init__(message)


def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **named):
        return function(*args, **named)

    return wrapper


def _with_closure(log):
    @logged
    def get_order(id, verbose=False):
        log.append("get_order")
        return {"ships": "Monday"}

    return get_order


get_order = _with_closure(REALLY_RAN)


class Shop:
    async def cancel(self, id):
        REALLY_RAN.append("cancel_order")


TOOLS = {"get_order": get_order, "cancel_order": Shop().cancel}


def _look_up(order):
    try:
        return TOOLS["get_order"](order)
    except Busy:
        return TOOLS["get_order"](order)


async def agent(messages):
    order, found = int(messages[-1]["content"].split()[-1]), []
    with ThreadPoolExecutor(1) as pool:
        pool.submit(_look_up, order).result()
    thread = threading.Thread(target=lambda: found.append(_look_up(order)))
    thread.start()
    thread.join()
    await TOOLS["cancel_order"](order)
    return f"Order {order}, due on {found[0]['ships']}, is cancelled."
