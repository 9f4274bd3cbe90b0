"""The English names of the countries, states and provinces that data gives as two letters."""

_COUNTRIES = """AE United Arab Emirates, AR Argentina, AT Austria, AU Australia, BD Bangladesh,
    BE Belgium, BG Bulgaria, BR Brazil, CA Canada, CH Switzerland Swiss, CL Chile, CN China,
    CO Colombia, CR Costa Rica, CY Cyprus, CZ Czech Czechia, DE Germany, DK Denmark Danish,
    DZ Algeria, EC Ecuador, EE Estonia, EG Egypt, ES Spain Spanish, ET Ethiopia, EU Europe,
    FI Finland Finnish, FR France French, GB United Kingdom Britain British England Scotland Wales,
    GH Ghana, GR Greece Greek, HK Hong Kong, HR Croatia, HU Hungary, ID Indonesia, IE Ireland Irish,
    IL Israel, IN India, IQ Iraq, IR Iran, IS Iceland, IT Italy, JP Japan, KE Kenya, KR Korea,
    KW Kuwait, KZ Kazakhstan, LK Sri Lanka, LT Lithuania, LU Luxembourg, LV Latvia, MA Morocco,
    MT Malta, MX Mexico, MY Malaysia, NG Nigeria, NL Netherlands Dutch, NO Norway Norwegian,
    NP Nepal, NZ Zealand, PA Panama, PE Peru, PH Philippines, PK Pakistan, PL Poland Polish,
    PT Portugal Portuguese, QA Qatar, RO Romania, RS Serbia, RU Russia, SA Saudi Arabia,
    SE Sweden Swedish, SG Singapore, SI Slovenia, SK Slovakia, TH Thailand Thai, TN Tunisia,
    TR Turkey Turkiye, TW Taiwan, TZ Tanzania, UA Ukraine, UG Uganda,
    UK United Kingdom Britain British England Scotland Wales, US United States America,
    UY Uruguay, VE Venezuela, VN Vietnam, ZA Africa"""
_STATES = """AK Alaska, AL Alabama, AR Arkansas, AZ Arizona, CA California, CO Colorado,
    CT Connecticut, DC Washington Columbia, DE Delaware, FL Florida, GA Georgia, HI Hawaii, IA Iowa,
    ID Idaho, IL Illinois, IN Indiana, KS Kansas, KY Kentucky, LA Louisiana, MA Massachusetts,
    MD Maryland, ME Maine, MI Michigan, MN Minnesota, MO Missouri, MS Mississippi, MT Montana,
    NC Carolina, ND Dakota, NE Nebraska, NH Hampshire, NJ Jersey, NM Mexico, NV Nevada, NY York,
    OH Ohio, OK Oklahoma, OR Oregon, PA Pennsylvania, PR Puerto Rico, RI Rhode, SC Carolina,
    SD Dakota, TN Tennessee, TX Texas, UT Utah, VA Virginia, VT Vermont, WA Washington,
    WI Wisconsin, WV Virginia, WY Wyoming, AB Alberta, BC British Columbia, MB Manitoba,
    NB Brunswick, NL Newfoundland, NS Nova Scotia, ON Ontario, QC Quebec, SK Saskatchewan"""

REGION_CODES: dict[str, set[str]] = {}
"""For each folded word of a region's name, the codes that can stand for it."""
for _code, *_words in map(str.split, f"{_COUNTRIES}, {_STATES}".split(",")):
    for _word in _words:
        REGION_CODES.setdefault(_word.lower(), set()).add(_code)
