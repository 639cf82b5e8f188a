catalog: 1
server: { name: shop, tool_names: portable }
products:
  orders:
    tools:
      a.b_c: { description: One., effect: read, input: { id: uuid }, output: { id: uuid } }
      a_b.c: { description: Two., effect: read, input: { id: uuid }, output: { id: uuid } }
