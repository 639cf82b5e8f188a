catalog: 1
server: { name: shop }
products:
  orders:
    tools:
      list: { description: List new, paid, and sent orders., effect: read }
