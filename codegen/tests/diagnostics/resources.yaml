catalog: 1
server: { name: shop }
products:
  orders:
    resources:
      a: { description: A. }
      b: { description: B., uri: /orders }
      c: { description: C., uri: "shop://c", input: { id: uuid } }
      d: { description: D., uri: "shop://d/{orderid}", input: { order_id: uuid } }
      e: { description: E., uri: "shop://e", text: Terms., base64: AAAA, output: string, complete: true }
      f: { description: F., uri: "shop://f", base64: "not base64!" }
