# A read and a metered write, whose upstream misbehaves as `how` says.
catalog: 1
server: { name: shop, title: Example Shop }
scopes:
  orders: Read and place orders.
meters:
  orders.placed: { unit: order, description: An order that the shop accepted. }
products:
  shop:
    scope: orders
    upstream: { url: "https://api.example.com" }
    tools:
      look:
        description: The orders.
        http: GET /orders/{how}
        input: { how: string }
      place:
        description: Place an order.
        http: POST /orders/{how}
        meter: orders.placed
        input: { how: string }
      look_briefly:
        description: The orders, if they come at once.
        http: GET /orders/{how}
        timeout: 2s
        input: { how: string }
      place_briefly:
        description: Place an order, if that is done at once.
        http: POST /orders/{how}
        timeout: 2s
        meter: orders.placed
        input: { how: string }
