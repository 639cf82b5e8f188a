catalog: 1
server: { name: shop }
types:
  Page: *paging
products: {}
