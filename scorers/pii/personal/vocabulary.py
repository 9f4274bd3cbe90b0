"""The words, folded, that tell a person from a thing."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _with_plurals(text: str) -> frozenset[str]:
    singular = text.split()
    plural = (f"{word[:-1]}ies" if word.endswith("y") else f"{word}s" for word in singular)
    return frozenset([*singular, *plural])


PEOPLE = _with_plurals(
    """accountholder addressee applicant approver assignee attendee beneficiary borrower buyer
    caller candidate cardholder child children claimant client colleague companion contact customer
    daughter dependent doctor driver employee father friend guardian guest holder husband insured
    invitee kin lead manager member mother organiser organizer owner participant passenger patient
    pax payee payer people person physician policyholder recipient renter reporter requester
    resident reviewer salesperson sender shopper signer son spouse student subscriber traveler
    traveller user visitor wife cliente pasajero titular paciente usuario destinatario passager
    kunde kunden"""
)
THINGS = _with_plurals(
    """airline airport album app application article attachment author bank board book bot branch
    brand bucket business calendar campaign carrier category channel city class cluster column
    company country course database dataset department device dish document domain drug employer
    event feature field file flight folder function game group header host hotel index item job key
    label library list location manufacturer medication menu merchant method metric model module
    movie option order org organisation organization package page parameter place plan policy
    product project property queue recipe region repo repository resource restaurant role room
    schema school server service sheet shop site skill song state station store subject supplier
    table tag task team template ticket tool topic track type variable variant vendor venue
    warehouse workflow workspace producto empresa ciudad produit produkt firma"""
)
PERSONAL_KEYS = _words(
    "dob birth birthday birthdate born gender sex ssn passport nationality surname pronouns"
)
"""A record with such a key describes a person."""
CONTACT_KEYS = _words("email mail phone mobile age")
"""A record with such a key describes a person or a company."""
IMPERSONAL_KEYS = _words(
    """arguments brand capacity cuisine employees founded iata industry ingredients inputschema isbn
    lat latitude menu parameters population price quantity rating revenue sku stars stock ticker
    variants version website"""
)

NOT_OF_A_PERSON = _words(
    """academy admin ag agency agent airlines airways american analytics api assistant associates
    avenue basic beach billing bv cafe capital center centre clinic co college consulting corp
    corporation default dept desk desktop economy electronics engineering enterprises express
    finance foods foundation fund global gmbh holdings hospital inc industries inn institute
    insurance international labs limited llc llp logistics ltd management market marketing media
    motors museum network new operations partners pharmacy plaza platform plc premier premium pro
    resort sales san santa security services software solutions standard street studio support
    system systems tech technologies technology trust united university ventures"""
)
NO_VALUE = _words(
    """anonymous any empty false missing na nan nil none null optional redacted required str string
    tbd text true undefined unknown"""
)
FUNCTION_WORDS = _words(
    """a about address after again all also already am an and are as at be because been before birth
    born both but by can could currently date details did different do does dob each email enter
    everyone first for from full given go good had has have he hello her here hers hey hi him his
    how i id if in incorrect info information into invalid is it its just last let like madam me
    middle must my name names no not now number of ok okay on one only or our phone please provide
    really same second she should sir so sorry status still sure than thank thanks that the their
    them then there these they third this three to too total two under us very was we were what
    when where which who why with would wrong yes you your y e et und con mit"""
)
"""In running text, a name ends before one of these."""
PARTICLES = _words("al bin da de del della den der di dos du el ibn la le ten ter van von")
TITLES = _words("mr mrs ms mx miss dr prof sra srta mme mlle herr frau senor senora jr sr")

ALSO_WORDS = _words(
    """amber angel april art august baker ball banks bass bell berry best bill bird bishop black
    blue bond book booker brook brooks brown bush butler carter case cash chance chase church clay
    cole cook cooper cross crystal dawn day dean drew early east english faith field fields fisher
    ford fox frank free french frost gates gold good grace grant gray green grey guy hall hand hart
    hill holly hope house hunt hunter iris jack jan joy june key king knight lake lamb lane law
    little long love low major man mark marsh mason max may miles miller mills min money moon new
    north page park pat patient penny pope porter post potter power price ray read reed rice rich
    river rob robin rock rose ruby sales sharp short singer sky small snow south spring star stone
    street strong sue summer sun swift test turner user walker wall ward waters weeks wells west
    white will winter wise wolf wood woods young"""
)
"""Names that are ordinary words in lower case."""
