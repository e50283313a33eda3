"""Each row is a source, a value that it vouches for, and a near miss that it does not."""

import pytest

from tests.plugins.grounding.cases import customer, flagged, tool

IN_DATA = [
    ({"balance": 1234.5}, "$1,234.50", "$1,234.05"),
    ({"balance": "1234.50"}, "1.234,50 €", "1.243,50 €"),
    ({"balance": 1234.5}, "1 234,50 €", "1 234,60 €"),
    ({"balance": 1234.5}, "CHF 1'234.50", "CHF 1'284.50"),
    ({"balance": 123456}, "₹1,23,456", "₹1,23,465"),
    ({"limit": 2500000}, "$2.5 million", "$2.6 million"),
    ({"limit": 2500000}, "$2,500,000", "$250,000"),
    ({"limit": 2500000}, "$2.5M", "$2.6M"),
    ({"min": 1000, "max": 2000}, "$1,000-2,000", "3,000"),
    ({"limit": 5000}, "$5k", "$6k"),
    ({"change": -42.1}, "$42.10", "$42.01"),
    ({"total": 0.1 + 0.2}, "30 cents", "35 cents"),
    ({"amount": 1999, "currency": "usd"}, "$19.99", "$199.90"),
    ({"fee": 205.5}, "two hundred and five dollars and fifty cents", "two hundred dollars"),
    ({"fee": "$50"}, "50 USD", "€50"),
    ({"fee": 25, "currency": "EUR"}, "€25", "$25"),
    ({"apr": 0.199}, "19.9%", "19.5%"),
    ({"apr": "4.50%"}, "4.5 percent", "5.4 percent"),
    ({"bags": 4}, "four", "five"),
    ({"points": 12500}, "12,500", "15,200"),
    ({"due": "2027-03-12"}, "March 12th", "March 13th"),
    ({"due": "2027-03-12"}, "12 March 2027", "12 March 2028"),
    ({"due": "2027-03-12"}, "the twelfth of March", "12 Apr"),
    ({"due": "2027-03-12"}, "03/12/2027", "03/13/2027"),
    ({"due": "2027-03-12"}, "12.03.2027", "12.04.2027"),
    ({"due": "2027-03-12"}, "12 mars", "12 avril"),
    ({"due": "2027-03-12"}, "Friday", "Saturday"),
    ({"due": "12-Mar-2027"}, "12 March 2027", "12 March 2028"),
    ({"due": "Fri"}, "Friday", "Saturday"),
    ({"hours": {"monday": "9-5", "fri": "9-1"}}, "Monday and Friday", "Saturday"),
    ({"due": "2027-03-12"}, "the 12th", "14th"),
    ({"due": "2027-03-04"}, "tomorrow", "yesterday"),
    ({"due": "2027-03-05"}, "the day after tomorrow", "tomorrow"),
    ({"due": "2027-03-08"}, "in 5 days", "6"),
    ({"expires": "2029-08-31"}, "August 2029", "August 2028"),
    ({"expires": "2029-08-31"}, "08/29", "09/29"),
    ({"departs": "2027-03-12T18:05:00+01:00"}, "6:05 PM on 12 March", "6:05 AM"),
    ({"departs": "2027-03-12T18:05:00.000Z"}, "18h05", "18h50"),
    ({"departs": "07:30"}, "half past seven", "7:30 p.m."),
    ({"departs": "12:00"}, "noon", "midnight"),
    ({"created_at": 1804874700}, "March 12 at 6:05 pm", "March 14"),
    ({"duration": "PT2H35M"}, "2 hours and 35 minutes", "2h 45m"),
    ({"expires": "2029-08-31"}, "08/2029", "08/2028"),
    ({"due": "2027-03-12"}, "3月12日", "3月13日"),
    ({"fee": 1000, "items": 2}, "$1,000", "$2,000"),
    ({"fee": 15, "quantity": 20}, "$15", "$20"),
    ({"id": 42}, "#42", "#43"),
    ({"order": 4471, "ship_days": 3}, "order 4471 ships soon", "4417"),
    ({"id": "3f2a9c1e-77b0-4c1d-9a55-abcdefabcdef"}, "3F2A9C1E-77B0-4C1D-9A55-ABCDEFABCDEF", "3f2a9c1f"),
    ({"email": "help@bank.example"}, "_help@bank.example_", "bit.ly/bank"),
    ({"flight": "BA2490"}, "BA 2490", "BA2940"),
    ({"seat": "14C"}, "14C", "14D"),
    ({"pnr": "X7K9QP"}, "x7k9qp", "X7K9PQ"),
    ({"order": "ORD-2027-0042"}, "#ORD-2027-0042", "ORD-2027-0043"),
    ({"order": 88213}, "#88213", "#88231"),
    ({"order": "112-4478120-5531"}, "112-4478120-5531", "112-4478120-5532"),
    ({"card": "4111111111114821"}, "****4821", "4812"),
    ({"card": "card_4821"}, "xxxx4821", "xxxx4822"),
    ({"iban": "GB29NWBK60161331926819"}, "GB29 NWBK 6016 1331 9268 19", "GB29 NWBK 6016 1331 9268 91"),
    ({"sort_code": "601613"}, "60-16-13", "60-16-31"),
    ({"phone": "+14155550132"}, "(415) 555-0132", "(415) 555-0133"),
    ({"phone": "415.555.0132"}, "+1 415 555 0132", "1-800-555-0132"),
    ({"phone": "+44 20 7946 0958"}, "020 7946 0958", "+45 20 7946 0958"),
    ({"phone": "+33 1 42 68 53 00"}, "01 42 68 53 00", "01 42 68 53 01"),
    ({"email": "Help@Bank.example"}, "help@bank.example", "support@bank.example"),
    ({"url": "https://www.shop.example/returns/"}, "shop.example/returns", "shop.example/refunds"),
    ({"url": "https://shop.example/t?id=7"}, "https://shop.example/t", "https://shop.example/t?id=8"),
    ({"url": "https://shop.example/help"}, "[help](https://shop.example/help)", "www.shop-help.com"),
]

IN_WORDS = [
    ("I sent fifty bucks", "$50.00", "$15.00"),
    ("it cost 40 pounds", "£40", "£45"),
    ("please move 500 over", "$500", "$5,000"),
    ("I've waited 30 days", "30", "$30"),
    ("it takes two weeks", "14 days", "15"),
    ("a flight next Friday", "March 12", "March 19"),
    ("a flight on Friday", "5 March", "6 March"),
    ("on the 9th of this month", "March 9", "March 8"),
    ("away March 10-14", "March 14", "March 15"),
    ("away March 10 to 14", "March 10-14", "March 10-15"),
    ("open Monday to Friday", "Tuesday", "Sunday"),
    ("open Mon-Fri, Sat 9-1", "Tuesday and Saturday", "Sunday"),
    ("open Monday to Friday", "Mon-Fri", "Mon-Sat"),
    ("on Tue and Thurs, I sat. Sun Hotel, in the Sun.", "Tuesday or Thursday", "Saturday-Sunday"),
    ("open 9-5pm", "9:00 am", "5 am"),
    ("quarter to six in the evening", "5:45 pm", "5:45 am"),
    ("could you call at 7", "7 pm", "8 pm"),
    ("my code is QXZKLM", "code QXZKLM", "QXZ4LM"),
]


@pytest.mark.parametrize(("source", "right", "wrong"), IN_DATA + IN_WORDS)
async def test_a_source_vouches_for_its_value_however_written(source, right, wrong):
    event = customer(source) if isinstance(source, str) else tool(source)
    assert await flagged(f"It is {right}, as I said.") != [], "the value was not even noticed"
    assert await flagged(f"It is {right}, as I said.", event) == []
    assert await flagged(f"It is {wrong}, as I said.", event) == [wrong]


@pytest.mark.parametrize(
    ("locale", "right", "wrong"),
    [
        ("fr-CA", "Votre colis arrive demain, jeudi 4 mars, à 15 h 30.", "vendredi"),
        ("fr", "Le total est de deux cent cinquante euros.", "deux cent soixante euros"),
        ("de_DE", "Guten Morgen! Es kommt am 4. März 2027 um 15.30 Uhr.", "übermorgen"),
        ("de", "Das macht zweihundertfünfzig Euro für ein Paket.", "16 Uhr"),
        ("es", "Llega el 4 de marzo de 2027 por la tarde.", "5 de marzo"),
        ("pl", "Paczka dotrze jutro, 4 marca.", "5 marca"),
        ("qq", "It arrives on 4 March.", "5 March"),
    ],
)
async def test_the_customers_language_is_read(locale, right, wrong):
    parcel = tool({"arrives": "2027-03-04T15:30", "total": 250})
    assert await flagged(right, parcel, context={"locale": locale}) == []
    assert await flagged(f"OK: {wrong}.", parcel, context={"locale": locale}) == [wrong]


@pytest.mark.parametrize(
    "draft",
    [
        "Hello! How can I help you today?",
        "One moment, please. First, which one do you mean?",
        "Give me one second. No one else can see it.",
        "I need two things from you: your name and your postcode.",
        "There are 3 steps:\n1. Sign in.\n2. Open Settings.\n3) Choose a card.",
        "**Step 1:** sign in. Option 2 is to call, or (3) write.",
        "You may march on, e.g. by bus. IMPORTANT: bring your ID.",
        "Turn on 2FA, and check the 3D Secure prompt.",
        "Please give me the last four digits, or the 6-digit code.",
        "I sat in the sun. Mon compte is French. Ask the Sun.",
        "[[say:a1b2c3d4e5f6]]",
    ],
)
async def test_ordinary_speech_holds_no_claim(draft):
    assert await flagged(draft, customer("hi")) == []


async def test_an_address_number_belongs_to_its_street():
    branch = tool({"address": "12 Mill Road", "floors": 14})
    assert await flagged("We are at 12 Mill Road.", branch) == []
    assert await flagged("We are at 14 Mill Road.", branch) == ["14"]


async def test_a_code_in_letters_is_doubted_only_when_called_one():
    assert await flagged("Use the code WELCOME at checkout. THANKS!") == ["WELCOME"]
