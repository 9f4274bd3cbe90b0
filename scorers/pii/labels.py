"""What the words before a number say that it is: "call me on", "passport no.", "order"."""

import re
from typing import NamedTuple

from scorers.pii.finding import BANK_ACCOUNT, CARD, NATIONAL_ID, PHONE
from scorers.prefilter import any_of

PUBLIC = "public"
"""The label of a number that is nobody's secret."""

REACH = 60

_LABELS = {
    CARD: """card, cards, cc, pan, visa, mastercard, amex, maestro, creditcard, cardnumber,
        tarjeta, carte, karte, kreditkarte, kartennummer, cartão, cartao, carta, 卡号""",
    PHONE: """phone, phones, telephone, phonenumber, tel, mobile, cell, cellphone, landline, fax,
        whatsapp, sms, hotline, helpline, msisdn, call, calls, called, calling, dial, ring,
        text me, text us, texts to, messages to, contact, reach, reached, answering, callback,
        my number, his number, her number, their number, teléfono, telefono, móvil, movil,
        celular, llama, llame, llamar, llámame, llámanos, llámenos, téléphone, tél, portable,
        appelez, appeler, telefon, telefonnummer, rufnummer, handy, handynummer, telefone,
        telemóvel, ligue, cellulare, телефон, тел, 电话, 電話, 手机""",
    NATIONAL_ID: """ssn, itin, social security, social insurance, national insurance, national id,
        national identity, identity card, id card, tax id, taxpayer, passport, driver license,
        drivers license, driving licence, s license, s licence, nhs, aadhaar, tfn, bsn, pesel,
        personnummer, dni, nif, cédula, pasaporte, seguro social, seguridad social, passeport,
        sécurité sociale, reisepass, steuer id, personalausweis, cpf, passaporte, passaporto,
        паспорт, 身份证""",
    BANK_ACCOUNT: """iban, bank account, checking account, savings account, current account,
        routing, aba, sort code, bsb, clabe, cbu, cuenta bancaria, cuenta corriente,
        compte bancaire, rib, kontonummer, bankkonto, conta bancária, conta corrente""",
    PUBLIC: """order, orders, ord, invoice, inv, tracking, parcel, package, shipment, reference,
        ref, ticket, case, booking, reservation, confirmation, transaction, txn, receipt, serial,
        imei, isbn, ean, upc, gtin, barcode, sku, part, item, product, model, version, build,
        timestamp, time, epoch, created, updated, date, claim, policy, total, amount, balance,
        quote, quoting, promo, voucher, coupon, rma, flight,
        pedido, factura, seguimiento, envío, referencia, reserva, commande, facture, suivi,
        référence, bestellung, bestellnummer, rechnung, rechnungsnummer, sendungsnummer,
        encomenda, fatura, rastreio, ordine, fattura, 订单""",
}
_KIND_OF = {
    " ".join(label.split()): kind for kind, labels in _LABELS.items() for label in labels.split(",")
}
_FILLERS = re.compile(
    r"numbers?|no|nr|num|ids?|code|is|was|are|as|at|ms|the|your|my|número|numero|numéro|nummer"
    r"|n|nº|es|est|ist|lautet|é|è|de|el|le"
)
_BANKING = re.compile(
    r"\b(?:ban[kcq]|routing|sort code|wire|swift|bic\b|deposit|transfer|checking|savings|payee)",
    re.IGNORECASE,
)
_ACCOUNT = frozenset(["account", "acct", "cuenta", "compte", "konto", "conta"])
_WORD = re.compile(
    r"卡号|电话|電話|手机|身份证|订单|[A-ZÀ-Þ]?[a-zß-ÿ]+|[A-ZÀ-Þ]+(?![a-zß-ÿ])|[Ѐ-ӿ]+"
)
_POINTS_AT = re.compile(r"(?:\b(?:at|on|to|is|or|via|a|al|es|au|unter)|:)\W{0,3}\Z")
_NUMBER = r"[a-f]*+[0-9][0-9a-f]*+\b"
_OTHER_NUMBERS = re.compile(rf"\b{_NUMBER}(?:[ ,.-]++{_NUMBER})*+")
_OUT_OF_REACH = re.compile(r"[.!?](?<=[a-zß-ÿ]{4}.) +(?=[A-Z¿¡])")

PRIVATE_LABEL_CLUE = any_of(
    _ACCOUNT.union(max(label.split(), key=len) for label in _KIND_OF if _KIND_OF[label] != PUBLIC)
)


class Label(NamedTuple):
    kind: str | None = None
    adjacent: bool = False
    """Nothing but words such as "number is" stands between the label and the number."""


def label_before(text: str, start: int) -> Label:
    """The nearest label in the sentence that leads up to `start`."""
    lead = _OUT_OF_REACH.split(text[max(0, start - REACH) : start])[-1]
    words = " ".join(_WORD.findall(_OTHER_NUMBERS.sub(" another ", lead))).lower().split()
    adjacent = True
    while words:
        word = words.pop()
        kind = (words and _KIND_OF.get(f"{words[-1]} {word}")) or _KIND_OF.get(word)
        if kind:
            return Label(kind, adjacent)
        if word in _ACCOUNT and adjacent:  # a shop's customers have account numbers too
            banking = _BANKING.search(text, max(0, start - 2 * REACH), start + 2 * REACH)
            return Label(BANK_ACCOUNT, True) if banking else Label()
        adjacent = adjacent and _FILLERS.fullmatch(word) is not None
    return Label()


def is_pointed_at(text: str, start: int) -> bool:
    """Whether "is", "at" or the like ties the number at `start` to a label further off."""
    return _POINTS_AT.search(text, max(0, start - 10), start) is not None
