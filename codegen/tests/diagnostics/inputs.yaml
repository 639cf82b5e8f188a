catalog: 1
server: { name: shop }
products:
  orders:
    tools:
      list: { description: List., effect: read, input: [string] }
      find: { description: Find., effect: read, input: { fields: { id: uuid } } }
      pick: { description: Pick., effect: read, input: { schema: { properties: {} } } }
      sort:
        description: Sort.
        effect: read
        input:
          type: object
          properties: { by: { type: string } }
        output:
          ids: { type: array, items: { type: string } }
