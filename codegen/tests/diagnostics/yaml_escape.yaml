catalog: 1
server: { name: shop }
types:
  Code: { type: string, pattern: "^\d+$" }
products: {}
