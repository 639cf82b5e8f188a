catalog: 1
server: { name: shop }
scopes:
  orders:read: Read orders.
products:
  orders:
    tools:
      list: { description: List orders., effect: read }
      count: { description: Count orders., effect: read }
