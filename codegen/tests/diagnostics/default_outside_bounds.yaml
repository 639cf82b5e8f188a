catalog: 1
server: { name: shop }
products:
  orders:
    tools:
      list:
        description: List orders.
        effect: read
        input:
          limit: { type: integer, min: 1, max: 100, default: 500 }
