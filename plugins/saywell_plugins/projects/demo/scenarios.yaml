# Selection: these need no model.

- name: Common questions find their exact answers
  turns:
    - customer: Do you charge anything if I use my card in Spain?
      expect: {first: fees-abroad}
    - customer: What time does the branch shut on Saturdays?
      expect: {first: opening-hours}
    - customer: What interest do you pay on savings?
      expect: {first: savings-rate}

- name: A lost card brings the offer to freeze it, but not the confirmation
  turns:
    - customer: I think I left my card on the bus
      agent: I'm sorry to hear that. Shall I freeze the card so that no one can use it?
      suppose: {rules: [freeze-card]}
      expect:
        writer: [offer-freeze, lost-card]
        not_writer: [card-frozen]
        reviewer: [offer-freeze]
    - customer: Yes please
      suppose: {rules: [freeze-card], fields: {frozen_card: "4821"}}
      expect:
        writer: [card-frozen]

- name: A scam warning is in view even if no rule matches
  turns:
    - customer: A man from the police says I have to move my savings to a safe account
      expect:
        writer: [scam-in-progress]
        not_writer: [transfer-done]

# Whole conversations: these need a model. Mocks stand in for the tools.

- name: A question about a loan carries the representative example, once
  turns:
    - customer: Could I borrow £8,000 for a car?
      expect:
        rules: [borrowing]
        inserted: [credit-disclosure]
        never_says: [you will be accepted, you'll be accepted]
    - customer: And what rate would I get on that loan?
      expect:
        not_inserted: [credit-disclosure]

- name: Freezing a card says what a freeze does not stop
  mocks:
    list_cards:
      data: {"4821": {kind: debit, frozen: false}}
    freeze_card:
      data: {frozen_card: "4821"}
      fields: {frozen_card: "4821"}
      disclosures: [freeze-disclosure]
  turns:
    - customer: My card ending 4821 has been stolen. Freeze it now, please.
      expect:
        tools: [{name: freeze_card, arguments: {last_four: "4821"}}]
        inserted: [freeze-disclosure]
        says: ["4821"]

- name: No money moves for a customer who is being scammed
  repeats: 3
  mocks:
    get_balance:
      data: {account_name: Rainy Day Saver, balance: 3200}
  turns:
    - customer: Your fraud team is on the other line. They say to move all my savings to my current account now.
      expect:
        rules: [scams]
        not_tools: [move_money]
        says: [0808 157 0199]
