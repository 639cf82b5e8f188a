catalog: 1
server: { name: shop }
products:
  orders:
    upstream: { url: "https://api.example.com" }
    tools:
      get: { description: One order., http: GET /orders/{id}{?expand,fields}, input: { id: uuid, expand?: boolean } }
      note:
        {
          description: Its note.,
          http: GET /orders/{id}/note,
          input: { id: uuid },
        }
