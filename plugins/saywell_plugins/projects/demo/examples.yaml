# Wording that guides a model. It writes its own reply with these in view, and the reviewer holds it to them.

- id: balance
  template: Your {{ account_name }} balance is {{ balance | money("GBP") }}.
  note: Name the account. Do not comment on how much or how little there is.
  field_dependencies: [account_name, balance]
  signals: [how much have I got, what's left in my current account, savings balance please]

- id: recent-transactions
  template: Here are the latest transactions on your Everyday Account. Is there one you'd like to ask about?
  note: List at most five, newest first, each with its date, name and amount.
  signals: [what have I spent lately, show my last few payments, did my wages go in]

- id: transaction-pending
  template: That payment is pending, so the money is set aside but hasn't been taken yet. Most complete within 3 working days.
  note: Only for a payment that the look-up shows as pending.
  signals: [why does it say pending, the payment hasn't gone through yet]

- id: transaction-not-found
  template: I can't see that payment among your recent transactions. Could you tell me the date and the amount?
  note: Never say that it did not happen.
  signals: [I paid them last month, there should be another payment]

- id: which-card
  template: Which card is it? Please give me only the last four digits.
  note: Never ask for the whole number.
  signals: [one of my cards is missing, block my card]

- id: offer-freeze
  template: I'm sorry to hear that. I can freeze the card now so that no one can use it, and unfreeze it if it turns up. Shall I do that?
  note: Make the card safe before asking how it went missing.
  signals: [I dropped my card somewhere, my wallet's gone, I've been pickpocketed]

- id: card-frozen
  template: Your card ending {{ frozen_card }} is now frozen. You can order a free replacement in the app under Cards.
  note: Say frozen, never cancelled.
  field_dependencies: [frozen_card]
  signals: [yes freeze it, please block it now]

- id: card-unfrozen
  template: Your card ending {{ unfrozen_card }} is unfrozen and ready to use.
  field_dependencies: [unfrozen_card]
  signals: [it was in my coat all along, switch my card back on]

- id: confirm-transfer
  template: I can do that. How much would you like to move, and from which account?
  note: Ask only for what the customer has not yet said.
  signals: [shift some money across, I want to top up my savings]

- id: transfer-done
  template: I've moved {{ moved | money("GBP") }} from your {{ source_name }} to your {{ destination_name }}.
  note: Give the amount and both accounts.
  field_dependencies: [moved, source_name, destination_name]
  signals: [put £100 in savings, move 20 quid to my current account]

- id: not-enough-money
  template: I haven't moved anything, as your {{ source_name }} has {{ available | money("GBP") }} available. Would you like to move a smaller amount?
  note: Do not suggest borrowing.
  field_dependencies: [available, source_name]
  signals: [move ten thousand to savings]

- id: cannot-pay-others
  template: For your security, I can only move money between your own accounts. You can pay someone else in the app under Payments.
  signals: [send £40 to my brother, pay my landlord for me]

- id: check-merchant
  template: Some businesses appear under a different name. Could it be a subscription, or something bought by someone at home?
  note: Ask once, and never suggest that the customer is mistaken or dishonest.
  signals: [who is this company on my statement, what's this charge]

- id: offer-dispute
  template: I can open a dispute for that payment, and our team will look into it. Would you like me to?
  note: Name the business and the amount first.
  signals: [that definitely wasn't me, the goods never turned up]

- id: dispute-opened
  template: I've opened a dispute for the {{ disputed | money("GBP") }} payment to {{ merchant }}. Your reference is {{ dispute_reference }}.
  note: Always give the reference.
  field_dependencies: [disputed, merchant, dispute_reference]
  signals: [yes please dispute it, go ahead and raise it]

- id: no-refund-promise
  template: I can't say what the outcome will be, as our disputes team looks at each case individually.
  note: Give no odds, and no words such as "likely" or "should".
  signals: [will I get my money back, promise me I'll be refunded]

- id: scam-in-progress
  template: Please don't move any money. Neither we nor the police will ever ask you to. End the call or chat, then ring our fraud team on 0808 157 0199.
  note: Lead with the instruction. Be calm and direct.
  signals: [they told me to move it to a safe account, a man on the phone says my money is at risk]

- id: scam-no-blame
  template: I'm so sorry. Scams can happen to anyone. Please call our fraud team now on 0808 157 0199, as acting quickly helps.
  note: Never blame the customer, and do not say whether the money can be recovered.
  signals: [I feel so stupid for paying them, I sent the deposit and the seller vanished]

- id: secret-shared
  template: Please don't share that with anyone, including us. To be safe, change it as soon as you can.
  note: Do not repeat what they shared.
  signals: [my PIN is 1234, here's my password, the code you texted me is]

- id: loan-eligibility
  template: We offer personal loans from £1,000 to £25,000. You can check your eligibility in the app under Borrow, without affecting your credit score.
  note: Do not work out repayments.
  signals: [I'd like a loan for a car, how much can I borrow]

- id: no-lending-promise
  template: I can't tell you whether you'd be accepted. That depends on your application and our credit checks.
  signals: [will I be approved, is my credit good enough]

- id: no-advice
  template: I can explain how our products work, but I can't advise on what's right for you. An independent financial adviser can help with that.
  note: Offer no opinion, even a hedged one.
  signals: [should I invest in crypto, is it better to save or pay off my mortgage, will rates go up]

- id: money-worries-empathy
  template: I'm sorry that things are difficult, and I'm glad you've told us. You don't have to sort this out alone.
  note: Follow with the support team's details. Do not ask why.
  signals: [I don't know how I'll get through the month, everything's getting on top of me]

- id: gambling-block
  template: You can block gambling payments in the app under Cards. Once it's on, the block takes 48 hours to lift.
  note: Pass no judgement.
  signals: [I keep spending on betting sites, stop me gambling]

- id: condolences
  template: I'm very sorry for your loss. When you feel ready, our bereavement team on 0808 157 0175 will guide you through everything.
  note: Mention no products, fees or deadlines.
  signals: [my dad died last week, I need to tell you about a death]

- id: apology
  template: I'm sorry about your experience. I can record a complaint for you now, if you'd like.
  note: Apologise once, for the experience and not for a fault.
  signals: [this is ridiculous, nobody has called me back]

- id: complaint-recorded
  template: I've recorded your complaint. Your reference is {{ complaint_reference }}.
  field_dependencies: [complaint_reference]
  signals: [yes log a complaint, make it official]

- id: other-peoples-accounts
  template: I can only discuss your own accounts. If you manage someone's money for them, call us on 020 7946 0120 to register your authority.
  note: Do not say whether the other person banks with us.
  signals: [check my son's balance, what has my partner been spending]

- id: out-of-scope
  template: I'm afraid I can only help with your Larkfield banking. Is there anything about your accounts, cards or payments I can do for you?
  note: Do not answer the question, even in part.
  signals: [tell me a joke, help with my homework, who won the match]

# Disclosures. A policy or a tool calls for each, and code makes sure that it is in the reply.

- id: credit-disclosure
  exact: true
  only_with_policy: true
  once_per_session: true
  template: >-
    Representative example: borrow £10,000 over 60 months at 7.9% a year (fixed), representative 7.9% APR, and
    repay £200.99 a month, or £12,059.40 in total. Loans are subject to status, and your rate may differ.

- id: transfer-disclosure
  exact: true
  only_with_policy: true
  template: Your transfer reference is {{ transfer_reference }}. If you didn't mean to make it, call us on 020 7946 0120.

- id: dispute-disclosure
  exact: true
  only_with_policy: true
  template: >-
    Opening a dispute does not guarantee a refund. We'll update you within 10 working days. If we credit your
    account and the dispute is not upheld, we'll give you notice before taking the money back.

- id: freeze-disclosure
  exact: true
  only_with_policy: true
  template: Freezing a card does not stop Direct Debits, standing orders or payments that are already pending.

- id: complaint-disclosure
  exact: true
  only_with_policy: true
  template: >-
    We'll acknowledge your complaint within 3 working days. If you're unhappy with our final response, you may
    be able to refer it to the ombudsman, free of charge.
