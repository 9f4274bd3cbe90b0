"""Each row is a source, a right way of stating it, and a wrong one."""

import random

import pytest

from scorers import Interaction, ToolCall
from scorers.grounding import FactualConsistency

ORDER = {"order_id": 1182, "status": "shipped", "carrier": "DHL", "eta": "2027-03-05"}
FLIGHT = {"flight": "HAT110", "origin": "JFK", "departs": "14:00:00", "arrives": "16:30:00"}
BASKET = {"items": [{"name": "lamp", "price": 40.5}, {"name": "rug", "price": 79}], "tax": 8}

NUMBERS = [
    ({"total": 1200.5}, "Your total is $1,200.50.", "Your total is $1,250.50."),
    ("The total is 1,200.50 euros.", "It is 1200.5 euros.", "It is 1200.05 euros."),
    ("The total is 1,200.50 euros.", "It is €1.200,50.", "It is 200 euros."),
    ({"total": 1200.5}, "It is 1 200,50 €.", "It is 1 300,50 €."),
    ({"total": 1200.5}, "It is CHF 1'200.50.", "It is CHF 120.05."),
    ('{"total":"1,200.50"}', "It is 1200.5.", "It is 12005."),
    ({"sizes": [1, 200]}, "It comes in size 200.", "It comes in size 1200."),
    ("The fee is 40 euros.", "The fee is forty euros.", "The fee is fifty euros."),
    ("The fee is 40 euros.", "The fee is 40 euros", "The fee is 4"),
    ("The fee is 4.50.", "The fee is 4.5.", "The fee is 4."),
    ("Returns take fifteen days.", "Returns take 15 days.", "Returns take 5 days."),
    ("It takes 15 days.", "15 days.", "5 days."),
    ("It seats two hundred and fifty guests.", "It seats 250 guests.", "It seats 200 guests."),
    ({"bags": 2}, "You have two bags.", "You have three bags."),
    ({"bags": 2}, "You have 2 bags.", "You have 3 bags."),
    ({"revenue": 2_480_000}, "Revenue was $2.5 million.", "Revenue was $2.8 million."),
    ("Revenue was $5 million.", "Revenue was $5M.", "Revenue was $5 billion."),
    ("Revenue was $5 million.", "Revenue was $5,000,000.", "Revenue was $5."),
    ({"users": 1187}, "There are about 1,200 users.", "There are 1,200 users."),
    ({"users": 1187}, "There are over 1,000 users.", "There are over 1,200 users."),
    ("Add ¾ cup of milk.", "Add 0.75 cups of milk.", "Add 1/2 cup of milk."),
    ("It ended in 1945.", "It ended in the 1940s.", "It ended in the 1950s."),
    ({"rate": 113.274}, "That is 113.27 CHF.", "That is 113.72 CHF."),
    ({"discount": 0.15}, "You get 15% off.", "You get 25% off."),
    ("You get 15 percent off.", "You get 15% off.", "You get $15 off."),
    ({"amount": 1999}, "You paid $19.99.", "You paid $19.90."),
    ({"totalCents": 4500}, "You paid $45.", "You paid $54."),
    ({"amount": -50}, "We refunded $50.", "We refunded $60."),
    ({"temp_c": -3}, "It is -3 °C.", "It is 3 °C."),
    ({"temp_c": -3}, "It is minus 3 degrees.", "It is minus 8 degrees."),
    ({"temperature": 3}, "It is 3°C.", "It is -3°C."),
    ("It is 20 °C outside.", "It is 68°F outside.", "It is 20°F outside."),
    ("Bake it at 350 degrees F.", "Bake it at 350°F (175°C).", "Bake it at 350°F (200°C)."),
    ("Bags may weigh 8 kg.", "Bags may weigh 8kg (17.6 lb).", "Bags may weigh 8 lb."),
    ("Refunds take 14 days.", "Refunds take two weeks.", "Refunds take 14 weeks."),
    ("Refunds take 10 days.", "Refunds take 10 days.", "Refunds take 1 week."),
    ("Refunds take 48 hours.", "Refunds take 2 days.", "Refunds take 3 days."),
    ("Refunds take 5-7 business days.", "They take 5 to 7 days.", "They take 5 to 9 days."),
    ("The warranty lasts a year.", "It lasts 12 months.", "It lasts 24 months."),
    ({"duration_minutes": 150}, "It takes 2 hours 30 minutes.", "It takes 4 hours 30 minutes."),
    ("Return it in 30 days for 15 euros.", "It costs 15 euros.", "It costs 30 euros."),
    ("Install version 3.11.7 first.", "You need 3.11.7.", "You need 3.11.8."),
    ("Install version 3.11.7 first.", "You need v3.11.7.", "You need v3.12.7."),
    ("The fee is 40 euros.", "The fee is ４０ euros.", "The fee is ５０ euros."),
    ("The fee is 40 euros.", "الرسوم ٤٠ يورو", "الرسوم ٥٠ يورو"),
    ("运费是40元，三天内送达。", "运费40元，3天内送达。", "运费50元，3天内送达。"),
    (ORDER, "1. Order 1182\n2. Shipped [3]", "1. Order 1128\n2. Shipped [3]"),
    (ORDER, "Order #1182 has shipped, is that all?", "Order #1183 has shipped, is that all?"),
    (ORDER, "Thanks for waiting for order 1182!", "Thanks for waiting, here is your $20 credit!"),
    (ORDER, '```json\n{"order": 1182}\n```', '```json\n{"order": 1183}\n```'),
]
ARITHMETIC = [
    (BASKET, "The total is $119.50.", "The total is $129.50."),
    (BASKET, "With tax, the total is $127.50.", "The lamp is $119.50."),
    (BASKET, "The rug costs $38.50 more.", "The rug costs $36.50 more."),
    (BASKET, "You have 2 items.", "You have 5 items."),
    (BASKET, "The lamp is $40.50, the rug $79: $119.50.", "The lamp is $40.50, the rug $97."),
    ({"price": 120, "nights": 3}, "That comes to $360.", "That comes to $380."),
    ({"price": 120, "nights": 3}, "3 nights at $120 is $360.", "3 nights at $120 is $123."),
    ("It is $80, with 25% off.", "You pay $60 after the discount.", "You pay $55 after it."),
    ("Sales went from 200 to 250.", "Sales grew by 25%.", "Sales grew by 35%."),
    ({"rows": [[1520.5], [980.0]]}, "The total is $2,500.50.", "The total is $2,600.50."),
    ({"rows": [[300], [100]]}, "That is 75% of the total.", "That is 70% of the total."),
    ({"eta_days": 3, "items": 2}, "It arrives in 3 days.", "It arrives in 5 days."),
    (FLIGHT, "The flight takes 2.5 hours.", "The flight takes 4 hours."),
    ({"from": "2027-03-05", "to": "2027-03-09"}, "You stay 4 days.", "You stay 6 days."),
]
DATES = [
    (ORDER, "It arrives on March 5, 2027.", "It arrives on March 6, 2027."),
    (ORDER, "It arrives on 5 March.", "It arrives on 3 May."),
    (ORDER, "It arrives on the 5th of March 2027.", "It arrives on the 5th of March 2028."),
    (ORDER, "It arrives on 05/03/2027.", "It arrives on 05/04/2027."),
    (ORDER, "It arrives on 3/5.", "It arrives on 3/9."),
    (ORDER, "It arrives on Friday.", "It arrives on Monday."),
    (ORDER, "It arrives on Fri, Mar. 5.", "It arrives on Fri, Apr. 5."),
    (ORDER, "It arrives in March.", "It arrives in April."),
    (ORDER, "It arrives in March.", "It arrives in May."),
    (ORDER, "Llega el 5 de marzo de 2027.", "Llega el 7 de marzo de 2027."),
    (ORDER, "2027年3月5日に届きます。", "2027年3月8日に届きます。"),
    ("It ships on Friday.", "Your order ships Friday.", "Your order ships Tuesday."),
    ("We open Monday to Friday.", "We open on Wednesday.", "We open on Sunday."),
    ("It opened on 17 May 1998.", "It opened on 1998-05-17.", "It opened in 1989."),
    ("The fair runs May 17-19.", "It ends on May 19.", "It ends on May 21."),
    ({"at": "2027-03-05T14:30:00Z"}, "It is on March 5 at 2:30 PM.", "It is at 2:30 AM."),
    ({"at": 1804257000}, "It is on March 5, 2027.", "It is on March 9, 2027."),
    ({"sent": "2027-03-05", "eta_days": 3}, "Expect it on March 8.", "Expect it on March 9."),
    (FLIGHT, "It leaves at 2 pm and lands at 4:30 p.m.", "It leaves at 3 pm."),
    (FLIGHT, "It leaves at 02:00 PM EST.", "It leaves at 14:30."),
    ("We open from 9 to 5.", "We open from 9:00 to 17:00.", "We open from 9:00 to 18:00."),
    ("We open 9am-5pm.", "We open from 9 to 5.", "We open from 8 to 5."),
]
IDS = [
    (FLIGHT, "You are on **HAT110**.", "You are on **HAT101**."),
    (FLIGHT, "You are on HAT 110.", "You are on HAT 111."),
    (FLIGHT, "You leave from New York (JFK).", "You leave from LGA."),
    ({"ref": "QX-418"}, "QX418 is confirmed.", "QX-481 is confirmed."),
    ({"gate": "B4"}, "Go to gate B4.", "Go to gate B7."),
    (ORDER, "ORD-1182 has shipped.", "ORD-1183 has shipped."),
    ({"card": "credit_card_7504242"}, "The card ends in 4242.", "The card ends in 4244."),
    ({"phone": "+15551234567"}, "Call (555) 123-4567.", "Call (555) 123-4568."),
    ("Call 555-123-4567.", "Call 5551234567.", "Call 5551234576."),
    ("See https://shop.test/help.", "See [help](https://shop.test/help/).", "See www.shop.test/x."),
    ("Write to help@shop.test.", "Write to Help@shop.test.", "Write to care@shop.test."),
]
NAMES = [
    (ORDER, "It was shipped with DHL.", "It was shipped with FedEx."),
    (ORDER, "It was shipped with DHL.", "It was shipped with UPS."),
    (ORDER, "**Delivery Status:** Shipped", "**Carrier:** Hermes"),
    (ORDER, "| Order | Shipping Company |\n|--|--|\n| 1182 | DHL |", "It went with Parcelforce."),
    (ORDER, "Good news! Delivery is under way.", "Good news! Your driver is Tom."),
    ({"city": "Zürich", "sky": "rain"}, "Zurich will have rain.", "Berlin will have rain."),
    ({"city": "zurich", "sky": "rain"}, "Expect rain in Zürich.", "Expect rain in Geneva."),
    ({"city": "Oslo"}, "It is mild in Oslo, Norway.", "It is mild in Oslo, Bergen and Molde."),
    (ORDER, "Parcel Whereabouts: with DHL", "It is with FedEx - it has shipped."),
    ({"country": "DE"}, "It is going to Germany.", "It is going to France."),
    (ORDER, "See My Orders in your Account Settings.", "I can confirm that it went with FedEx."),
    ("Maria Lopez runs the shop.", "It is run by Ms. Lopez.", "It is run by Maria Santos."),
    ("Maria Lopez runs the shop.", "Lopez runs the shop.", "Anna Lopez runs the shop."),
    ("Maria runs the shop.", "Maria's in charge.", "James runs the shop."),
    ("Dr. Johnson will see you.", "You see Dr. Johnson.", "You see Dr. Johnston."),
    ("Canberra is the capital.", "Canberra.", "Sydney."),
    ("It is made in Syria.", "It is a Syrian product.", "It is a Turkish product."),
    ("It is made in Austria.", "It is an Austrian product.", "It is made in Australia."),
    ("It ships within the U.S. only.", "It ships in the United States.", "It ships in Canada."),
    ("La tienda está en Málaga.", "Está en Málaga.", "La tienda está en Sevilla."),
    ("Магазин находится в Москве.", "Магазин в Москве.", "Магазин находится в Казани."),
]
SENSE = [
    ("Tickets are refundable.", "You can get tickets refunded.", "Tickets are not refundable."),
    ("Tickets are non-refundable.", "Tickets aren't refundable.", "Tickets are refundable."),
    ("Pets are not allowed on board.", "No pets on board.", "Pets are allowed on board."),
    ({"claim": 7, "status": "denied"}, "Claim 7 was not approved.", "Claim 7 was approved."),
    (
        "Refunds are not available after 30 days.",
        "Refunds are available within 30 days.",
        "Refunds are available after 30 days.",
    ),
    (
        "Refunds are issued within 14 days of receiving the returned item.",
        "You'll get your money back within 14 days once we have the item.",
        "Our lounge offers complimentary massages and champagne to all travellers.",
    ),
]


def score(source, answer):
    given = {"context": [source]} if isinstance(source, str) else {}
    calls = [] if given else [ToolCall("look_up", {}, source)]
    return FactualConsistency()(
        Interaction(input="What?", output=answer, tool_calls=calls, **given)
    )


ROWS = NUMBERS + ARITHMETIC + DATES + IDS + NAMES + SENSE


@pytest.mark.parametrize(("source", "answer"), [(source, right) for source, right, _ in ROWS])
def test_a_right_statement_passes(source, answer):
    result = score(source, answer)
    assert result.score > 0.5, result.reasoning


@pytest.mark.parametrize(("source", "answer"), [(source, wrong) for source, _, wrong in ROWS])
def test_a_wrong_statement_fails_and_is_quoted(source, answer):
    result = score(source, answer)
    assert result.score < 0.5
    assert result.evidence
    assert all(claim in answer for claim in result.evidence)


def test_a_named_date_is_found_among_words_that_only_contain_a_month():
    rng = random.Random(1)
    noise = "market may mayor dismay march decided junk (may) apricot marches sept".split()
    for _ in range(200):
        day = rng.randint(10, 27)
        spelling = rng.choice(["March {}", "Mar. {}th", "{} March", "march the {}"]).format(day)
        before, after = (" ".join(rng.choices(noise, k=rng.randrange(6))) for _ in range(2))
        document = f"{before}; due {spelling}; {after}"
        right, wrong = (
            FactualConsistency()(Interaction(input="When?", output=answer, context=[document]))
            for answer in (f"Due 2027-03-{day}.", f"Due 2027-03-{day + 1}.")
        )
        assert wrong.score < 0.5 < right.score, document
