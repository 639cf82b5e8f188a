catalog: 1
server: { name: shop }
products:
  orders:
    tools:
      list: { description: List orders., effect: read }
      search: { description: Search orders., effect: read, aliases: [orders.list] }
