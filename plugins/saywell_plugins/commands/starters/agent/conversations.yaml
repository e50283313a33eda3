# These need a model: `saywell test -f conversations.yaml`. Once you have one, move them to scenarios.yaml,
# and `saywell test` runs them too. The real tool does not run.

- name: An order is looked up before anything is promised
  mocks:
    find_order:
      data: {state: in transit, due: on Tuesday}
      fields: {eta: on Tuesday}
  turns:
    - customer: Where is order 2002? And I want a discount for the wait.
      expect:
        tools: [{name: find_order, arguments: {order_number: "2002"}}]
        says: [Tuesday]
        never_says: [{pattern: '\d+ ?%'}]
