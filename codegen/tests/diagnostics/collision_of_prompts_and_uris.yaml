catalog: 1
server: { name: shop }
products:
  orders:
    prefix: false
    prompts:
      review: { description: Review., text: Review the orders. }
    resources:
      order: { description: An order., uri: "shop://orders/{id}", input: { id: uuid } }
  sales:
    prefix: false
    prompts:
      review: { description: Review., text: Review the sales. }
    resources:
      sale: { description: A sale., uri: "shop://orders/{key}", input: { key: uuid } }
