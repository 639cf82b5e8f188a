catalog: 1
server: { name: shop }
bounds: { string: 3, list: many }
types:
  Loop: { any_of: [string, Loop] }
  Nested: { any_of: [string, [Nested]] }
products:
  orders:
    tools:
      a: { description: A., effect: read, input: Nested }
      b:
        description: B.
        effect: read
        input:
          one: { any_of: [string] }
          open: { map: string, others: json }
          text: { type: string, values: [1] }
          level: { type: integer, values: [1, 2.5] }
          size: { type: integer, values: [1, 2], default: 3 }
          name: { type: string, default: long }
      c: { description: C., effect: read, input: { a: string, b: string }, resource: "shop://{a}{b}" }
