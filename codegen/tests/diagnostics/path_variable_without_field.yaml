catalog: 1
server: { name: shop }
products:
  orders:
    upstream: { url: "https://api.example.com" }
    tools:
      get:
        description: One order.
        http: GET /customers/{customer}/orders/{order_id}{?expand}
        input: { orderid: uuid }
