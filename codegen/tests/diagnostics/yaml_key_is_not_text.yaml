catalog: 1
server: { name: shop }
types:
  [Order, Sale]: string
products: {}
