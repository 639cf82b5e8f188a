catalog: 1
server: { name: shop }
products:
  orders:
    tools:
      list:
        description: List orders.
        effect: read
        input:
          userId: { enum: [me, you] }
          user_id: { enum: [me, you] }
          unit: { enum: [mb, Mb] }
          ship_to: { enum: [home, work] }
          ship:
            fields:
              to: { enum: [home, work] }
