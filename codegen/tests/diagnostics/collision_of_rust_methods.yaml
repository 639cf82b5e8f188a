catalog: 1
server: { name: shop }
products:
  orders:
    tools:
      order.get: { description: One., effect: read, input: { id: uuid }, output: { id: uuid } }
      order-get: { description: Two., effect: read, input: { id: uuid }, output: { id: uuid } }
