catalog: 1
server: { name: shop }
types:
  Job: { id: uuid }
products:
  orders:
    tools:
      list:
        description: List orders.
        effect: read
        input:
          job: Jbo
          count: int
          price: decimal
          options: object
          tags: array
          names: string[]
          note: string?
          reason: Why the order was placed.
