catalog: 1
server: { name: shop
