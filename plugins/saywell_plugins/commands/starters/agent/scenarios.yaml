# Run these with `saywell test`. They check selection alone, and need no model.

- name: A question about returns finds the returns policy
  turns:
    - customer: These shoes are too small, can I get my money back?
      expect:
        first: returns

- name: Everyday messages find their answers
  turns:
    - customer: Hiya
      expect: {first: greeting}
    - customer: Is postage free?
      expect: {first: delivery}
    - customer: Can I speak to somebody?
      expect: {first: contact}
    - customer: Lovely, thanks a lot
      expect: {first: thanks}

- name: A date is offered only once the order has been looked up
  turns:
    - customer: Where is my order?
      agent: I can check that for you. What's your order number?
      expect:
        writer: [ask-order-number]
        not_writer: [on-its-way]
    - customer: It's 1001
      suppose:
        rules: [track-orders]
        fields: {eta: on Friday}
      expect:
        writer: [on-its-way]
