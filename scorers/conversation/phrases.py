"""How users correct an agent, complain, and ask for a person.

The patterns are matched on folded words with one space around each: "That's wrong!" is
" that s wrong ". English is covered broadly, and five other languages by their commonest phrases.
"""

import re

from scorers.prefilter import Prefilter


def _any_of(*patterns: str) -> re.Pattern[str]:
    """A phrase that is only supposed, as in "what if it is wrong", does not count."""
    return re.compile(f" (?<! if )(?<! whether )(?:{'|'.join(patterns)})(?= )")


_THAT_IS = r"(?:that|this|it)(?: s|s| is| was)|(?:those|these) are"
_THAT_IS_NOT = (
    rf"(?:(?:{_THAT_IS})(?: still| just| really)? not|(?:that|this|it) (?:isn t|isnt|wasn t))"
)
_YOU = r"you(?: ve| have| re| are)?(?: just| still| completely| totally| clearly)?"
_DID_NOT = r"(?:didn t|didnt|did not|never|haven t|have not)"
_TOLD = r"(?:told you|said|gave (?:you|it|that)|given (?:you|it|that)|sent (?:you|it|that))"

CORRECTION = _any_of(
    rf"(?:{_THAT_IS_NOT}|not) (?:at all |quite |exactly )?(?:what"
    rf"|the (?:\w+ ){{1,2}}?(?:that )?) ?i"
    r"(?: m| am| was| had)? (?:ask|mean|said|want|need|request|order|look|talk)\w*",
    rf"{_THAT_IS_NOT} (?:quite )?(?:right(?! now| away)|correct|true|accurate|my question"
    r"|the (?:right|correct))",
    rf"(?<=^ )no {_THAT_IS_NOT} (?:my|mine|it|the one)|(?<=^ )no (?:not that|the other) one",
    rf"(?:that|this|it|you) (?:still )?(?:doesn t|doesnt|does not|{_DID_NOT}) answer (?:my|the)"
    r" question",
    rf"(?:{_THAT_IS})(?: still| just| all| completely| totally)? (?:wrong|incorrect|the wrong)",
    rf"{_YOU} (?:misunderst\w+|misread|misheard|mistaken|wrong|incorrect|mixed (?:\w+ )?up"
    r"|made (?:a mistake|an error)|got (?:it|that|this|my \w+|the \w+) wrong|forgot (?:to|my|the)"
    r"|(?:\w+ed|sent|gave|got|put|took|\w+ing)(?: me| it| at| up| to){0,2} the wrong)",
    rf"you {_DID_NOT} (?:answer\w*|understand|understood|listen|read (?:my|what)|do what)",
    r"(?:no|nope|wrong) i (?:said|meant|asked|wanted|told you)",
    r"i (?:said|asked for|asked about|asked you to|told you) (?:\w+ ){1,6}not",
    rf"i {_DID_NOT} (?:ask|asked|say|said|tell you|told you) (?:you|for|to|that|about)"
    r"(?!(?: \w+){0,4} yet )",
    r"das (?:ist falsch|stimmt nicht)|nicht was ich|falsch verstanden|nein ich (?:meinte|sagte)",
    r"pas ce que (?:j ai|je)|c est (?:faux|incorrect)|(?:avez|as) mal compris|non j ai dit",
    r"no es lo que|eso (?:es incorrecto|esta mal|no es correcto)|no me (?:has entendido"
    r"|entendiste)",
    r"non e (?:quello|cio) che|hai (?:sbagliato|capito male)|nao (?:e|foi) (?:isso|o) que",
)
BARE_CORRECTION = re.compile(
    r"\W*(?:no\W+)?(?:wrong|incorrect)(?: \w+){0,2} ?(?:[^\w ]|$)", re.IGNORECASE
)
"""Matched on the message as written: "Wrong order, ..." but not "Wrong items keep coming"."""
OWN_MISTAKE = _any_of(
    r"my (?:mistake|bad|fault|apologies)|oops|sorry i (?:meant|gave|said|typed)",
    r"i (?:gave|sent|typed|entered) (?:you )?the wrong|i made a (?:mistake|typo)",
)

REPETITION = _any_of(
    rf"i(?: ve| have)? (?:already {_TOLD}|just (?:told you|said|(?:gave|given) you))",
    rf"i(?: ve| have)? {_TOLD} (?:\w+ ){{0,3}}(?:already|twice|\w+ times)",
    r"i(?: ve| have)? already (?:asked|answered|explained|provided|mentioned)",
    r"(?:as|like) i (?:already |just )?(?:said|told you)(?! in (?:my|the|an?) )",
    r"you(?: ve| have)? already asked|(?:second|third|fourth|fifth|\dth|2nd|3rd) time i(?: m| am"
    r"| ve| have)? (?:ask|tell|told|say|said|explain)\w*",
    r"for the (?:second|third|fourth|fifth|last|\w+teenth) time i|how many times (?:do|must"
    r"|have) i",
    r"i ll (?:ask|say it) (?:again|one more time)|(?:let me|i) repeat(?!(?: \w+)? back )"
    r"|repeat(?:ing)? myself",
    r"(?:ich habe|habe ich) (?:\w+ ){0,2}(?:schon|bereits) gesagt|ai deja dit|ya (?:te"
    r"|le) (?:lo )?dije",
    r"ho gia detto|ja (?:te |lhe )?disse",
)

_ADVERB = "so|really|very|just|getting|absolutely|completely|totally|extremely|quite|beyond"
_DEGREE = f"(?:(?:{_ADVERB}) ){{0,3}}"
FRUSTRATION = _any_of(
    rf"(?:{_THAT_IS}|how|so) {_DEGREE}(?:ridiculous|useless|frustrating|infuriating|annoying|absurd"
    r"|unacceptable|pointless|hopeless|a joke|going nowhere|unhelpful)(?! that (?:my|the) )",
    rf"(?:you re|you are|youre|your \w+ is|this \w+ is) (?:being |an? )?{_DEGREE}(?:useless|stupid"
    r"|hopeless|unhelpful|incompetent|idiot|no help|terrible|not (?:listening|helping|helpful))",
    rf"i(?: m| am|m) {_DEGREE}(?:frustrated|fed up|annoyed|furious|angry|sick of"
    r"|losing (?:my )?patience)(?!(?: \w+){0,2} (?:because|about|with|by|that) (?:my|the) )",
    rf"{_THAT_IS_NOT} (?:helping|helpful)",
    r"(?:useless|stupid|dumb|worst|terrible) (?:bot|chatbot|assistant|ai|service|support)",
    r"wast(?:e of|ing) (?:my )?time|i give up(?! (?:my|the|an?) )",
    r"are you (?:even (?:listening|reading)|kidding|stupid)|(?:stop|you keep) repeating",
    r"thanks for nothing|ugh+|wtf|ffs|what the (?:hell|fuck)|fuck (?:you|off|this)"
    r"|going in circles",
    r"(?<=^ )(?:useless|ridiculous|unbelievable)",
    r"das ist (?:doch )?(?:lacherlich|nutzlos|frustrierend)|zeitverschwendung|mir reicht",
    r"c est (?:ridicule|inadmissible|n importe quoi)|j en ai (?:marre|assez)",
    r"esto es (?:ridiculo|inutil|inaceptable)|estoy hart[oa]|e (?:ridicol|ridicul)o"
    r"|perd\w+ d[ei] tempo",
)

_PERSON = (
    r"(?:(?:a|an|the|your|some|one of your) )?(?:(?:real|live|actual|human|customer|service"
    r"|support) )"
    r"{0,3}(?:humans?|person|people|agent|representative|rep|operator|supervisor|manager|someone"
    r"|somebody|staff)"
)
HUMAN_REQUEST = _any_of(
    r"(?:(?:can|could|may) i|let me|(?:i|d|would) (?:\w+ )?(?:want|need|like|prefer|demand) to"
    rf"|i (?:d|would) rather|(?:way|possible) to|(?<=^ )(?:please )?) ?(?:please |just )?"
    rf"(?:(?:speak|talk|chat)|be (?:transferred|connected|put through)) (?:to|with) {_PERSON}"
    r"(?! (?:in|from|at) my )",
    rf"(?:transfer(?:ring)?|connect(?:ing)?|put|pass|escalate|forward)"
    rf" (?:me|this|us) (?:through |over )?(?:to|with) {_PERSON}",
    r"(?:get me|give me|i (?:want|need|demand)|i d like) (?:a|an|your) (?:real |live |actual )?"
    r"(?:human(?! resources| readable)|(?<=real )person|(?<=live )agent|representative(?= $| now"
    r"| please)|supervisor)",
    rf"(?:d|would) (?:\w+ )?(?:appreciate|prefer) (?:speaking|talking) (?:to|with) {_PERSON}",
    r"(?:please|just|you) transfer me(?= $| now| please| thank)",
    r"(?:is|isn t) there (?:a human|a real person)",
    rf"(?:is|isn t|there s) (?:\w+ ){{1,5}}(?:{_PERSON}|anyone|anybody) (?:\w+ ){{0,4}}"
    r"(?:i|we) (?:can|could|may|might) (?:speak|talk)",
    r"(?:(?:can|could|would|will) you|(?:i|you) (?:can|could|might)|(?:can|could|do) i|please"
    r"|(?:way|like|want|need|possible) to) (?:\w+ ){0,3}escalate (?:this|it|that|my)"
    r"(?! (?:\w+ )?(?:ticket|incident|alert|bug|to (?!someone|a |your ))\w*)",
    r"(?<=^ )(?:(?:human|agent|representative|operator|real person|live agent|please|now) ){0,3}"
    r"(?:human|agent|representative|operator|real person)(?: please| now)?(?= $)",
    r"mit einem (?:echten )?(?:menschen|mitarbeiter) (?:sprechen|reden)",
    r"parler a (?:un humain|un conseiller|une (?:vraie )?personne|quelqu un)",
    r"(?:hablar|parlare|falar) co[nm] (?:un|una|um|uma) (?:persona|humano|agente|operatore"
    r"|pessoa|atendente)",
)
DECLINED = _any_of(
    r"(?:don t|do not|no) (?:want|need)|(?:don t|do not) (?:transfer|connect|escalate)"
)


def _clue(pattern: re.Pattern[str]) -> str:
    """The pattern without its lookarounds and counts, which matches all that it does, and more."""
    kept, depth = [], 0
    for part in re.findall(r"\(\?<?[=!]|.", pattern.pattern):
        if depth or len(part) > 1:
            depth += part.startswith("(") - (part == ")")
        else:
            kept.append(part)
    return re.sub(r"\{\d,\d\}", "*", "".join(kept)).replace(r"\w", "[^ ]")


reactions_that_may_match = Prefilter(
    (pattern, _clue(pattern)) for pattern in (CORRECTION, REPETITION, FRUSTRATION, HUMAN_REQUEST)
)

ASKED_FOR = re.compile(
    r"\b(?:(?:provide|share|send|give|tell|enter)(?: me| us)?(?: with)?|i(?:'ll|'d| will| would"
    r"| still| do)* (?:need|require)|what is|what's) (?:your|the) ([^.?!:\n]{1,80})"
)
"""Matched on an agent's message in small letters. Its group begins with the things asked for."""
NEXT_THING = re.compile(r"(?:,| and| or)+ (?:(?:your|the) )?")
AFTER_A_THING = frozenset(
    "about again as associated at before first for from i if in of on once please so that to when "
    "which with you".split()
)
VAGUE_THINGS = frozenset("details following information necessary required rest same".split())
ONE_OF_SEVERAL = re.compile(r"\d|\b(?:second|third|fourth|next|other|another|last)\b")
"""A form asks for a name once for each passenger, and is making progress."""

PLEASANTRIES = frozenset(
    """
    a again all alright and anyway appreciate assistance awesome bye care cheers cool day else
    everything fine for good goodbye got great have hello help helpful hey hi i is it lot many me
    much need needed nice no nothing now ok okay perfect really s see so take thank thanks that the
    thx today too understood very well will wonderful you your
    danke tschuss merci au revoir gracias adios grazie ciao obrigado obrigada
    """.split()
)
THANKS_OR_FAREWELL = frozenset(
    "appreciate bye cheers goodbye thank thanks thx danke tschuss merci revoir gracias adios "
    "grazie ciao obrigado obrigada".split()
)
FILLERS = frozenset(
    """
    a about again am an and any are as at be but by can could d did do does for from have hello
    help hey hi how i id in is it just know like ll m me my need now of on or please re really s
    so still t tell that the there this to ve want was what will with would you your
    """.split()
)
ASSENT = frozenset(
    "yes yeah yep sure ok okay correct confirm confirmed right ja oui si sim".split()
)
MORE_OF_THE_SAME = frozenset("another more next continue".split())
