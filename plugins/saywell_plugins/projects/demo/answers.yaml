# Exact answers: code inserts them word for word. No policy governs them, so they work with no model.

- id: greeting
  exact: true
  template: Hello, I'm {{ std.agent.name }}, Larkfield Bank's automated assistant. How can I help today?
  note: Only when the customer has not asked anything yet.
  signals:
    - hi
    - hello
    - hey there
    - good morning
    - good evening
    - hiya
    - hello, anyone there?
    - hi, how are you?
    - I need some help
    - yo
    - hey
    - good afternoon
    - I have a question
    - howdy
    - good day
    - hey, how's it going
    - what's up
    - hello, how is your day

- id: thanks
  exact: true
  template: You're welcome. If you need anything else, just ask.
  signals:
    - thanks
    - thank you very much
    - great, that helps
    - cheers
    - ok, got it
    - much appreciated
    - perfect, ta
    - ok
    - thank you
    - thx
    - understood
    - brilliant, that's helpful
    - I appreciate your help
    - you've been very helpful
    - I'm grateful, thanks for doing that

- id: goodbye
  exact: true
  template: Thank you for contacting Larkfield Bank. Goodbye for now.
  signals:
    - bye
    - goodbye
    - see you later
    - that's all for today
    - no, nothing else
    - have a nice day
    - that's everything
    - I have to go now
    - bye bye
    - see ya
    - talk to you later
    - nice talking to you
    - take care, bye
    - goodnight

- id: about-wren
  exact: true
  template: >-
    I'm an automated assistant, not a person. I can answer questions about Larkfield's cards, payments, fees,
    savings and branches.
  signals:
    - are you a bot
    - am I talking to a real person
    - who are you
    - what can you do
    - what can I ask you about
    - is this an AI
    - what's your name
    - help
    - are you human
    - what can you help me with
    - what topics do you cover
    - are you a robot

- id: phone-number
  exact: true
  template: >-
    You can speak to our team on 020 7946 0120, from 8am to 8pm every day. From abroad, call +44 20 7946 0120.
    You can also email help@larkfield.example.
  signals:
    - what's your phone number
    - how do I contact customer service
    - I want to speak to a human
    - can I ring someone
    - put me through to an agent
    - is there a helpline I can call
    - do you have an email address
    - how can I get in touch with you
    - I need a real person
    - connect me to a human agent
    - I'd like to speak with somebody
    - customer support number
    - let me talk to a member of staff
    - how do I phone the bank
    - can I talk to a person instead
    - how do I reach your support team
    - speak to an adviser
    - what's your number
    - how do I call you
    - what are your contact details

- id: opening-hours
  exact: true
  template: >-
    Our branches are open from 9am to 5pm Monday to Friday, and from 9am to 1pm on Saturday. They are closed
    on Sundays and bank holidays.
  signals:
    - what are your opening hours
    - when do you open
    - what time does the branch shut
    - are you open at the weekend
    - is the bank open on bank holidays
    - how late are you open today
    - branch opening times
    - when does the bank close
    - are you open on Sunday
    - what hours do you work
    - are you open right now

- id: find-branch
  exact: true
  template: You can find your nearest branch or cash machine at larkfield.example/branches.
  signals:
    - where is my nearest branch
    - is there a cash machine near me
    - where are you located
    - do you have a branch in Leeds
    - find an ATM
    - what's the address of the bank
    - local branch
    - where can I get cash out nearby

- id: lost-card
  exact: true
  template: >-
    If your card is lost or stolen, freeze it straight away in the app under Cards, or call 0808 157 0199 at
    any time. You can also order a new card there if yours is missing, damaged or expiring. It's free and
    arrives within 5 working days.
  note: If you can freeze a missing card for the customer, offer that instead.
  signals:
    - I've lost my card
    - someone stole my debit card
    - my wallet was nicked
    - I left my purse in a taxi
    - can't find my bank card anywhere
    - how do I freeze my card
    - I need to cancel my credit card, it's gone
    - the cash machine swallowed my card
    - my bag was stolen with my cards in it
    - somebody took my wallet
    - lost card
    - stolen card
    - I've been robbed
    - I don't know where my card is
    - please block my card
    - I've lost my wallet
    - my card is damaged
    - how do I get a replacement card
    - my card runs out next month
    - when will my new card arrive
    - the chip on my card is broken
    - still waiting for my card in the post
    - my card has snapped
    - my card is bent and worn out
    - send me a new card
    - my card has expired
    - my card has disappeared
    - I was mugged
    - I need to report a missing card
    - my card is scratched and won't swipe

- id: card-declined
  exact: true
  template: >-
    If your card was declined, check in the app that it isn't frozen and that you have enough money available.
    The app shows the reason beside the payment. If it still doesn't work, call us on 020 7946 0120.
  signals:
    - my card was declined
    - why won't my card work
    - payment refused at the till
    - contactless has stopped working
    - my card keeps getting rejected online
    - my payment didn't go through in the shop
    - my card isn't working
    - transaction failed at the checkout
    - it says payment declined

- id: pin
  exact: true
  template: >-
    You can view your PIN in the app under Cards, and change or unblock it at any Larkfield cash machine.
    Never share your PIN with anyone, including us.
  signals:
    - I forgot my PIN
    - how do I change my PIN
    - my PIN is blocked
    - I put in the wrong pin three times
    - where can I see my pin number
    - PIN reminder
    - reset my PIN

- id: sign-in
  exact: true
  template: >-
    To get back into the app or online banking, choose "Forgotten your details?" on the sign-in page and
    follow the steps. If you're still locked out, call us on 020 7946 0120.
  signals:
    - I can't log in
    - forgot my password
    - locked out of online banking
    - the app won't let me sign in
    - how do I reset my passcode
    - I can't access my account
    - it says my password is wrong
    - trouble logging on to the website

- id: account-fees
  exact: true
  template: >-
    The Everyday Account has no monthly fee, and UK payments and cash withdrawals are free. Charges apply to
    overdrafts, spending abroad and international payments. All our fees are at larkfield.example/fees.
  signals:
    - what are your fees
    - is there a monthly charge
    - how much does the account cost
    - is the current account free
    - do I pay anything to bank with you
    - where is your list of charges
    - any hidden costs
    - is there a fee to use a cash machine
    - fees
    - what do you charge
    - is there an annual or maintenance fee
    - what are the bank charges

- id: fees-abroad
  exact: true
  template: >-
    Your card works abroad, and you don't need to tell us that you're travelling. We charge 2.5% on card
    payments and cash withdrawals in a foreign currency.
  signals:
    - can I use my card abroad
    - what's the foreign transaction fee
    - how much do you charge for spending in dollars
    - I'm going on holiday to Italy, will my card work
    - cost of taking out cash overseas
    - do I need to let you know I'm travelling
    - is there a charge for buying things in another currency
    - what exchange rate do I get
    - I'm flying to Japan next week
    - paying by card in Spain
    - will I be charged for using an ATM in another country
    - can I pay with my card in America
    - currency conversion fee
    - is there an extra fee if I use my card in Mexico
    - charges for withdrawing money while in Turkey
    - international transaction fees on my card

- id: overdraft
  exact: true
  template: >-
    An arranged overdraft costs 29.9% EAR variable (representative 29.9% APR variable) on the amount you use,
    with no other fees. You can apply in the app. Overdrafts are subject to status and repayable on demand.
  signals:
    - what are the overdraft charges
    - can I get an overdraft
    - what happens if I go overdrawn
    - increase my overdraft limit
    - what does it cost to go into the red
    - overdraft fee
    - how much interest is there on an overdraft
    - my balance has gone below zero

- id: send-money
  exact: true
  template: >-
    To send money, choose Payments in the app. UK transfers are free, up to £25,000 a day, and usually arrive
    within 2 hours. Sending money abroad costs £5 and takes up to 4 working days, and we show the exchange
    rate before you confirm.
  note: If they want to move money between their own accounts and you can do it for them, do that instead.
  signals:
    - how do I make a bank transfer
    - I want to send money to a friend
    - how long does a transfer take
    - how can I pay someone
    - what's the most I can transfer in a day
    - move money into my savings
    - do transfers cost anything
    - I need to pay a bill from my account
    - is there a transfer limit
    - how do I transfer money
    - send £20 to my brother
    - my transfer hasn't arrived yet
    - what's the charge for a transfer
    - pay into someone else's account
    - how do I send money abroad
    - what does an international transfer cost
    - I need to wire money to family in India
    - can I pay into a foreign bank account
    - how long do overseas transfers take
    - do you do SWIFT payments
    - can I send money to Poland
    - wire transfer fee
    - transfer money to an account in Canada
    - make a payment to another country
    - send euros to someone in Germany
    - pay money to another bank
    - how fast are bank transfers
    - transfer 100 from savings to my current account
    - move money between my accounts

- id: check-balance
  exact: true
  template: >-
    Your balance, transactions and statements are in the app and online banking, under Accounts. You'll find
    your sort code and account number there too.
  note: Only if you cannot look up what the customer wants.
  signals:
    - what's my balance
    - how much money do I have
    - show me my recent transactions
    - I need a bank statement
    - where do I find my account number and sort code
    - how much have I got in savings
    - have I been paid yet
    - check my balance
    - how much is in my account
    - what's my IBAN
    - account balance
    - what have I spent this month
    - download my statements
    - balance
    - how much is left to spend
    - last month's statement
    - what's the balance of my current account
    - do I have enough money in my account

- id: cash-limit
  exact: true
  template: You can take out up to £500 a day at cash machines. For more, visit a branch with photo ID.
  signals:
    - how much cash can I withdraw
    - what's the daily ATM limit
    - I need to take out a large amount of cash
    - maximum withdrawal
    - withdrawal limit
    - how much can I get from a cash machine in one day

- id: paying-in
  exact: true
  template: >-
    You can pay in cash and cheques at any branch, or scan a cheque of up to £1,000 in the app. Cheques
    clear by the end of the next working day.
  signals:
    - how do I pay in a cheque
    - where can I deposit cash
    - how long does a check take to clear
    - I want to put money into my account
    - make a deposit
    - can I pay cash in at the counter

- id: direct-debits
  exact: true
  template: >-
    You can view or cancel Direct Debits, and set up or change standing orders, in the app under Payments.
    Please make changes at least one working day before a payment is due, and tell the company you're paying.
  signals:
    - how do I cancel a direct debit
    - set up a standing order
    - stop a regular payment
    - change my monthly rent payment
    - cancel a subscription

- id: report-fraud
  exact: true
  template: >-
    If you don't recognise a payment or think you've been targeted by a scam, freeze your card in the app and
    call our fraud team now on 0808 157 0199. They answer at any time. We will never ask for your PIN or
    password, or ask you to move money to keep it safe.
  signals:
    - there's a payment I don't recognise
    - I think I've been scammed
    - someone has been using my card
    - I got a suspicious text claiming to be from you
    - I want to report fraud
    - money has left my account and it wasn't me
    - my account has been hacked
    - a caller said he was from the bank and wanted my details
    - I don't recognise this charge
    - I had a strange email asking for my login
    - my card has been cloned
    - unauthorised transactions on my account
    - I paid someone and it was a con
    - is this message genuine or phishing
    - I didn't make these transactions
    - did you send me this text
    - there's a charge on my card that isn't mine
    - report fraudulent activity on my card

- id: refunds
  exact: true
  template: >-
    A refund from a retailer usually reaches your account within 5 working days. If you've been charged
    wrongly and the retailer won't help, select the payment in the app and choose "Dispute". We'll look into
    it, but we can't promise a refund.
  signals:
    - where is my refund
    - I was charged twice
    - how do I dispute a transaction
    - the shop won't give my money back
    - I want a chargeback
    - how long does a refund take
    - I sent an item back and I'm waiting to be refunded
    - they charged me the wrong amount
    - a company billed me two times

- id: savings-rate
  exact: true
  template: >-
    Our Rainy Day Saver pays 3.25% AER variable, with interest paid monthly. You can open it with £1 and take
    money out whenever you like. The rate can go down as well as up.
  signals:
    - what's your interest rate on savings
    - do you have a savings account
    - how much interest will I earn
    - what rates do you offer savers

- id: open-account
  exact: true
  template: >-
    You can apply for an account in the app or at larkfield.example/join. You need to be 18 or over and live
    in the UK, and we'll ask for photo ID. Applications are subject to our checks.
  signals:
    - how do I open an account
    - I'd like to become a customer
    - what ID do I need to sign up
    - can I switch to you from my bank
    - I want a new current account
    - how do I register with you
    - join Larkfield

- id: close-account
  exact: true
  template: >-
    To close an account, call us on 020 7946 0120 or visit a branch. There's no charge. You'll need to repay
    any overdraft first.
  signals:
    - I want to close my account
    - how do I leave the bank
    - shut down my account for good
    - delete my account
    - cancel my account

- id: change-details
  exact: true
  template: >-
    You can change your address, mobile number or email in the app under Profile. To change your name, bring
    proof, such as a marriage certificate, to a branch.
  signals:
    - I've moved house
    - how do I update my address
    - I have a new mobile number
    - change my name after getting married
    - update my personal details
    - change my contact details
    - my email has changed

- id: how-to-complain
  exact: true
  template: >-
    I'm sorry that you're unhappy. You can complain by calling 020 7946 0120 or at
    larkfield.example/complaints. We'll acknowledge your complaint within 3 working days.
  note: If you can record the complaint here, offer that instead.
  signals:
    - I want to make a complaint
    - your service is terrible
    - who do I complain to
    - I'm really unhappy with this bank
    - you're useless
    - this isn't good enough
    - complaints procedure

- id: money-support
  exact: true
  template: >-
    If you're worried about money, please call our support team free on 0808 157 0142, from 8am to 8pm every
    day. They'll talk through your options, and calling won't affect your credit score.
  signals:
    - I'm struggling to pay my bills
    - I've lost my job and can't cope financially
    - I'm in debt and need help
    - I can't afford my repayments
    - I can't make my payments this month
    - I'm worried about money

- id: other-products
  exact: true
  template: >-
    You can read about our loans, credit cards and mortgages at larkfield.example/borrow, with their rates
    and terms. All lending is subject to status.
  note: Quote no rate.
  signals:
    - can I get a loan
    - do you do mortgages
    - I want to apply for a credit card
    - I need to borrow some money
    - what are your loan rates

- id: phone-payments
  exact: true
  template: To pay with your phone or watch, add your card to Apple Pay or Google Pay in the app, under Cards.
  signals:
    - do you support Apple Pay
    - how do I set up Google Pay
    - can I pay with my phone
    - add my card to my mobile wallet

- id: deposit-protection
  exact: true
  template: >-
    Eligible deposits with Larkfield are protected by the UK's deposit guarantee scheme, up to its limit. You
    can read what is covered at larkfield.example/protection.
  signals:
    - is my money protected
    - what happens to my savings if the bank goes bust
    - are you covered by the FSCS
    - are my deposits insured
    - is my money safe with you

- id: report-death
  exact: true
  template: >-
    I'm very sorry for your loss. Our bereavement team on 0808 157 0175 will help you with the accounts,
    whenever you feel ready.
  signals:
    - my mother has died and had an account with you
    - my husband passed away
    - how do I tell you that a customer has died
    - I'm the executor of my late father's estate
    - bereavement
