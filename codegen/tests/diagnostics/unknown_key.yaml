catalog: 1
server: { name: shop }
products:
  orders:
    tools:
      list:
        descripton: List orders.
        effect: read
        colour: blue
        input:
          note: { type: string, maxLength: 80 }
          kind: { enums: [new, used] }
