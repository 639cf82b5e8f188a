catalog: 1
server:
  name: shop
  title: Shop: the sequel
