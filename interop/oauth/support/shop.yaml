# The smallest catalog that `toolcast serve` can ask for a second scope.
catalog: 1
server: { name: shop, title: Example Shop }
scopes:
  orders:read: { description: Read orders., first: true }
  stock:read: Read stock levels.
products:
  shop:
    upstream: { url: "https://api.example.com" }
    tools:
      orders: { description: The orders., http: GET /orders, scope: "orders:read" }
      stock: { description: The stock., http: GET /stock, scope: "stock:read" }
