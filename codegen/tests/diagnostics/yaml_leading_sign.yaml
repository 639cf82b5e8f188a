catalog: 1
server:
  name: shop
  about: `shop` sells things.
