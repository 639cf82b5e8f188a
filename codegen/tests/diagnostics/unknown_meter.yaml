catalog: 1
server: { name: shop }
meters:
  orders.calls: One call.
products:
  orders:
    tools:
      list: { description: List orders., effect: read, meter: order.calls }
