catalog: 1
server: { name: shop }
products:
  orders:
    tools:
      list: { description: List orders., http: GET /orders }
      place: { description: Place an order., http: POST /orders }
