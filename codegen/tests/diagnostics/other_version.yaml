catalog: 2
server: { name: shop }
products: {}
