catalog: 1
server: { name: shop }
products:
  orders:
    tools:
      list:
        description: List orders.
        effect: read
        input: { id: uuid, id?: string }
      list:
        description: List them again.
        effect: read
