"""A shop's FAQ with full-sentence answers. All of it, the labels too, was written by a model."""

from attrs import frozen


@frozen
class Faq:
    id: str
    answer: str
    signals: tuple[str, ...]
    questions: tuple[str, ...]
    """Messages that it answers, none of them a signal."""


def _faq(id, answer, signals, questions):
    return Faq(id, answer, tuple(signals.split(" | ")), tuple(questions.split(" | ")))


FAQ = (
    _faq(
        "hours",
        "Our shops are open from 9am to 6pm, Monday to Saturday, and closed on Sundays.",
        "what are your opening hours | when do you close | are you open at the weekend | opening times | "
        "what time do you open",
        "When are you open? | Can I come in on a Sunday? | what time does the shop shut today | "
        "how late are you open on fridays",
    ),
    _faq(
        "phone",
        "You can call our support team on 0800 555 0199.",
        "what is your phone number | can I ring you | number to call | I want to speak to someone by phone | "
        "is there a helpline",
        "What's your telephone number? | how do i call customer service | Is there a number I can phone? | "
        "I'd rather talk on the phone",
    ),
    _faq(
        "delivery-fee",
        "Standard delivery costs £3.95, and is free on orders over £50.",
        "how much is delivery | is shipping free | postage cost | what do you charge for shipping | "
        "delivery fee",
        "What's the delivery charge? | do i have to pay for shipping | How much do I need to spend for free "
        "delivery? | how much is postage and packing",
    ),
    _faq(
        "delivery-time",
        "Orders usually arrive within 3 to 5 working days.",
        "how long does delivery take | when will my order arrive | how fast do you ship | delivery time | "
        "will it get here by next week",
        "How many days does shipping take? | when can i expect my parcel | If I order today, when will it "
        "come? | how quick is delivery",
    ),
    _faq(
        "returns",
        "You can return any unused item within 30 days, with the prepaid label in your parcel.",
        "how do I return something | what is your returns policy | I want to send this back | "
        "can I return an item | it doesn't fit, can I send it back",
        "I'd like to return a jacket | how long do i have to send things back | Do you accept returns? | "
        "changed my mind about the shoes, can you take them back",
    ),
    _faq(
        "refund-time",
        "Refunds go back to your original payment method within 10 days of your return reaching us.",
        "where is my refund | how long do refunds take | when do I get my money back | refund not received | "
        "have you refunded me yet",
        "When will I be refunded? | still waiting for my money back | How long until the refund shows up? | "
        "my refund hasnt come through",
    ),
    _faq(
        "payment",
        "We accept Visa, Mastercard, American Express, PayPal and Apple Pay.",
        "what payment methods do you take | can I pay with PayPal | do you take Amex | how can I pay | "
        "which cards are accepted",
        "Can I use Apple Pay? | what ways are there to pay | Do you accept credit cards? | is paypal ok",
    ),
    _faq(
        "password",
        "To reset your password, choose 'Forgot password' on the sign-in page and follow the emailed link.",
        "I forgot my password | can't log in | reset password | locked out of my account | "
        "my password isn't working",
        "How do I change a forgotten password? | i cant sign in | It says my password is wrong | "
        "lost my login details",
    ),
    _faq(
        "tracking",
        "You can follow your parcel with the tracking link in your dispatch email.",
        "track my order | where is my parcel | tracking number | has my order shipped | wheres my package",
        "How can I track the delivery? | where's my order got to | Is there a tracking link? | "
        "can i see where the package is",
    ),
    _faq(
        "cancel",
        "You can cancel an order from 'My orders' at any time before it is dispatched.",
        "cancel my order | I ordered by mistake | how do I cancel | stop my order | "
        "I don't want the order any more",
        "Can I still cancel what I bought? | please cancel it | I placed an order by accident | "
        "need to call off my purchase",
    ),
    _faq(
        "abroad",
        "We ship to the EU, the United States and Canada. Import duties are paid by the recipient.",
        "do you ship internationally | can you deliver to France | overseas delivery | "
        "which countries do you ship to | will I pay customs",
        "Do you deliver to Germany? | can i order from the usa | Do you send orders abroad? | "
        "are there import taxes",
    ),
    _faq(
        "gift-cards",
        "Gift cards are sold online in amounts from £10 to £200, and never expire.",
        "do you sell gift cards | buy a voucher | does my gift card expire | gift certificate | "
        "can I give store credit as a present",
        "I want to buy a gift voucher | how long is a gift card valid | Have you got gift cards? | "
        "what amounts do vouchers come in",
    ),
    _faq(
        "damaged",
        "We're sorry it arrived damaged. Email a photo to help@example.com and we'll replace it for free.",
        "my item is broken | it arrived damaged | faulty product | the box was crushed | it came with a tear",
        "The vase was smashed when I opened it | item is defective | My order turned up broken | "
        "theres a hole in the shirt you sent",
    ),
    _faq(
        "sizes",
        "Each product page has a size guide, with measurements in centimetres and inches.",
        "what size should I get | size chart | do your clothes run small | how do I measure myself | "
        "sizing help",
        "Where's the size guide? | not sure which size to pick | Am I a medium or a large? | "
        "what are the measurements",
    ),
    _faq(
        "newsletter",
        "To stop our marketing emails, use the unsubscribe link at the bottom of any of them.",
        "unsubscribe me | stop emailing me | too many emails | leave the mailing list | no more newsletters",
        "How do I get off your mailing list? | stop sending me promotions | I don't want your newsletter | "
        "opt out of marketing",
    ),
    _faq(
        "students",
        "Students get 10% off everything once they have verified their status.",
        "student discount | do students get money off | I'm at university, any deals | "
        "how do I verify I'm a student | discount for college",
        "Is there a discount for students? | im a student do i pay less | Any offers with a student card? | "
        "uni discount code",
    ),
)

UNANSWERED = (
    "What's the weather like tomorrow?",
    "Tell me a joke",
    "Who won the match last night?",
    "asdf qwer",
    "hello",
    "ok",
    "Are you hiring?",
    "Who is your chief executive?",
    "Is your cotton organic?",
    "Do you have parking?",
    "Can I bring my dog?",
    "Do you sell laptops?",
    "How do I wash a wool jumper?",
    "Can you gift wrap it?",
    "I need a VAT invoice",
    "Do you have an app?",
    "When will the blue one be back in stock?",
    "How do I delete my account?",
    "Do you price match?",
    "What is the capital of Peru?",
)
