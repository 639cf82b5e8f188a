catalog: 1
server: { name: shop }
products:
  orders:
    tools:
      list: { description: Größe für 注文 🛒, effect: raed }
      find: { description: Größe für 注文 🛒, effect: read, resource: shop://größe/{id} }
      wipe: { description: Wipe., effect: "\e[2J\u202e" }
