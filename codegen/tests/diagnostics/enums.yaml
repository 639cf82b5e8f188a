catalog: 1
server: { name: shop }
products:
  orders:
    tools:
      list:
        description: List orders.
        effect: read
        input:
          none: { enum: [] }
          one: { enum: small }
          twice: { enum: [a, b, a] }
          absent: { enum: [a, null] }
          unit: { enum: [mb, gb], rust_names: { tb: Terabytes } }
