catalog: 1
server: { name: shop }
scope:
  orders:read: Read orders.
products:
  orders:
    scopes: orders:read
    upsteam: { url: "https://api.example.com" }
    tools:
      get:
        description: One order.
        http: GET /orders/{id}
        inputs: { id: uuid }
