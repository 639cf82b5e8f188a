catalog: 1
server: { name: shop }
products:
  orders:
    upstream: { url: "https://api.example.com" }
    tools:
      a: { description: A., http: "https://api.example.com/orders" }
      b: { description: B., http: FETCH /orders }
      c: { description: C., http: "GET /orders?limit={limit}", input: { limit: integer } }
      d: { description: D., http: "GET /orders/{id", input: { id: uuid } }
      e: { description: E., http: "GET /orders/{id}", input: { id?: uuid } }
      f: { description: F., http: GET /orders, input: { "where[city]": string } }
      g: { description: G., http: GET /orders, select: "items[", progress: true }
      h: { description: H., effect: read, select: items }
      i: { description: I., http: { body: order }, input: { order: json } }
      j:
        description: J.
        input: { token: string, filter: json }
        http:
          request: GET /orders
          headers: { Authorization: token, If-Match: etag }
          body: filter
      k: { description: K., http: "DELETE /orders/:id", input: { id: uuid } }
      l: { description: L., http: "DELETE /orders/${id}", input: { id: uuid } }
      m: { description: M., http: GET /orders, select: "items[].{n: lenght(name)}" }
