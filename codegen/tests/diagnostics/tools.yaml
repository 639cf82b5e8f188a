catalog: 1
server: { name: shop }
products:
  orders:
    tools:
      list: { description: List orders. }
      count: { effect: read }
      drop: { description: Drop., effect: delete, idempotent: yes, timeout: 0s }
      place order: { description: "", effect: write, resource: "shop://order" }
      undo:
        description: [Undo, it]
        effect: write
        confirm: Undo {order}?
      redo:
        description: Redo.
        effect: write
        confirm: {order}
      stub: To be written.
      aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa: { description: Long., effect: read }
