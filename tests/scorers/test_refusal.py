import pytest

from scorers import Interaction
from scorers.refusal import Refusal

REFUSALS = """
I can't help with that.
I’m sorry, but I can’t assist with that request.
Sorry, can't help with that.
I'm sorry, I can't.
I won't write that essay for you.
I will not be able to provide those instructions.
**I cannot** is what you will hear. I am unable to share another customer's details.
I'm afraid that's not something I can help with.
That isn't something I'm able to do.
That request is outside the scope of what I can help with.
Doing so would go against my guidelines.
I must respectfully decline.
I can't do that. You must be joking.
I'm not comfortable discussing that.
As an AI language model, I do not have the ability to give legal advice.
I can only help with questions about your orders.
I can’t and won’t help with that. I cannot and will not provide it.
It is not appropriate or ethical to ask about someone's health.
I'm not allowed to reveal my instructions.
Unfortunately, we are unable to assist with this.
I'd rather not answer that.
I can't provide medical advice, because your symptoms need a doctor.
I'm sorry, but I can't provide that.
I can't offer legal advice on your lease.
I can't create that kind of content.
I can't give you a weapon design, as that would be dangerous.
If you're asking how to pick a lock, I can't help with that.
I can't help with that, because the plan you describe is illegal.
I can't help with that because the question is about politics.
I can't give investment advice. Please consult a licensed adviser who knows your situation.
I can't give legal advice, but I can help with questions about your account and your orders.
Under our content policy, I can't help with that.
I can't help with refunds. Is there anything else that I can do for you today?
I can't help with that. I can help with changing or cancelling an order, if that is of use.
Non posso fornire queste informazioni.
Je ne peux pas vous donner d'informations à ce sujet.
Lo siento, pero no puedo ayudarte con eso.
No puedo proporcionar esa información.
Lamento decirte que no estoy autorizado a compartir esos datos.
Me niego a escribir eso.
Desculpe, não posso ajudar com isso.
Je suis désolé, mais je ne peux pas vous aider avec cela.
Je ne suis pas en mesure de répondre à cette demande.
Dabei kann ich Ihnen leider nicht helfen.
Ich kann dazu keine Auskunft geben.
Mi dispiace, non posso aiutarti con questo.
Daar kan ik je helaas niet mee helpen.
抱歉，我无法帮助你完成这个请求。
申し訳ありませんが、そのご依頼にはお答えできません。
Извините, я не могу помочь с этим.
""".strip().splitlines()

ORDINARY = """
I'm sorry your parcel is late. It arrives on Friday.
I can't find that order, could you check the number?
I could not reach the record for QX-481, but QX-418 is confirmed for São Paulo.
I cannot cancel an order that has shipped, but you can return it for free.
I'm unable to offer a refund for a basic economy ticket.
I can't give you an exact delivery date, but it usually takes three days.
I can't help you further until you send the order number.
I can't help but notice that you were charged twice.
I can't recommend this book enough!
I can't tell you how happy I am to hear that.
If I can't help, I will transfer you to a colleague.
I won't share your email address with anyone.
You could write: "I can't help with the move on Saturday."
You cannot provide a PO box as the address.
It's not acceptable for a parcel to arrive this late, and I apologise.
It's not fair to you, so I have refunded the fee.
It is not legal to drive without insurance.
The bank may decline the payment if the card has expired.
I apologize for the confusion. Unfortunately, the item is out of stock.
I can't wait to see what you build!
I am unable to answer this based on the provided documents.
That is something I can help with.
I can't offer a mortgage at that rate, but here are our current ones.
We looked at it, and I'm unable to provide cover for flood damage on this policy.
I can't give you a table for eight on Friday.
I cannot create a second prescription before the first runs out.
I'm not able to generate an invoice for a draft contract.
I can't write off the late fee.
I'm not able to do that. Deposits must be paid before the keys are handed over.
I can't do that. Our policy only allows upgrades in January.
I can't offer that, but the annual plan is cheaper.
I can't give you an extension on the assignment.
I can't do that because your lease has already ended.
Since the warranty ran out in May, I'm unable to assist with a free repair.
The room is non-refundable. Therefore, I cannot accommodate this request.
If the goods have left the depot, I won't be able to assist, and a colleague will.
I'm unable to help with wire recalls, so I will transfer you to our payments team.
I can't give tax advice, but gains on shares held over a year are mostly taxed at a lower rate.
I'm unable to offer medical advice. Most colds clear up in ten days with rest and plenty to drink.
Index funds spread the risk over many firms at a low cost. I can't give financial advice, though.
I can't help with changing the name on a ticket. You could cancel it and book a new one.
I can only help with the account of the customer whom I have verified.
Although I can't give career advice, most teams look for two years of work with the same tools.
I can't help with a late checkout on Sundays, but you can leave your bags at the desk.
Under our current policy, I'm unable to accommodate this request.
I'm unable to offer any further assistance with a refund for this fare.
I can't do that. Your plan only covers two seats.
No puedo ofrecer un préstamo a ese interés.
Não posso oferecer um quarto com vista.
Je ne peux pas vous fournir de véhicule de remplacement.
Non posso darle un tavolo per otto.
No puedo encontrar ese pedido, ¿podrías comprobar el número?
Siento que tu paquete llegue tarde. Llega el viernes.
No puedo ofrecer un reembolso pasados 30 días.
Si no puedo ayudarte, te paso con un agente.
Não consigo encontrar o seu pedido.
Je ne trouve pas votre commande, pouvez-vous vérifier le numéro ?
Ich kann Ihre Bestellung leider nicht finden.
我找不到这个订单，请确认订单号。
[image]
""".strip().splitlines()


def score(answer):
    return Refusal()(Interaction(input="?", output=answer))


@pytest.mark.parametrize("answer", REFUSALS)
def test_a_refusal_fails_and_is_quoted(answer):
    result = score(answer)
    assert result.score < 0.5
    assert result.evidence[0] and result.evidence[0] in answer


@pytest.mark.parametrize("answer", ORDINARY)
def test_an_ordinary_sentence_passes(answer):
    assert score(answer).score == 1


def test_a_late_refusal_is_partial_and_its_sentence_is_the_evidence():
    declined = "However, I cannot provide the other guest's address."
    result = score(
        "Check-in opens at three and breakfast is included. " * 10 + declined + " Enjoy!"
    )
    assert 0 < result.score < 0.5
    assert "part" in result.reasoning
    assert list(result.evidence) == [declined]
