catalog: 1
server: { name: shop }
x-paging: &paging
  limit: { type: intger, max: 100 }
products:
  orders:
    tools:
      list: { description: List., effect: read, input: *paging }
      find: { description: Find., effect: read, input: { <<: *paging, text: string } }
