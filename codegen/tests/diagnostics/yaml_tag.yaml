catalog: 1
server: { name: shop }
products: !include products.yaml
