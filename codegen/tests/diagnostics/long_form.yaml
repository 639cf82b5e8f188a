catalog: 1
server: { name: shop }
products:
  orders:
    tools:
      list:
        description: List orders.
        effect: read
        input:
          address: { city: string }
          kind: { type: string, enum: [new, used] }
          sizes: [small, large]
          tags: { list: string, keys: string, rust_names: {}, exactly_one: [a, b] }
          counts: { map: integer, keys: date }
          lines: [{ type: string, default: none }]
          blank:
          "?": string
