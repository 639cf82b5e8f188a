catalog: 1
server: { name: shop }
products:
  orders:
    tools:
      list:
        description: List orders.
        effect: read
        input:
          word: { schema: string }
          typo: { schema: { type: object, properties: { id: { minimum: low } } } }
          dangling: { schema: { $ref: "#/$defs/Missing" } }
          tree: { schema: { type: object, properties: { child: { $ref: "#" } } } }
