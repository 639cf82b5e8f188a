catalog: 1
server: { title: Shop, registry_name: com_example/the shop }
scopes:
  read orders: Read orders.
  orders:write: { first: true }
meters:
  calls/day: { unit: call }
errors:
  sold-out: {}
products:
  my orders: { aliases: [old orders], tools: [list] }
  sales:
    scope: []
    asks: { "which?": { roots: true } }
    resources: { the terms: { description: Terms., uri: "shop://terms", text: None. } }
    prompts: { /review: { description: Review., text: Review the sales. } }
