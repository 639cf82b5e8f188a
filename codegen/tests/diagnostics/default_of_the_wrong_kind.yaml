catalog: 1
server: { name: shop }
types:
  Year: { enum: [2026, 2027] }
  Page: { fields: { url?: url, html?: string }, exactly_one: [url, html] }
products:
  orders:
    tools:
      list:
        description: List orders.
        effect: read
        input:
          format: { enum: [png, jpeg], default: gif }
          year: { type: Year, default: 2027 }
          note: { type: string, default: null }
          waits: { list: { type: duration, max: 1m }, default: [5s, 2m] }
          mirror: { type: url, default: "ftp://example.com/" }
          offset: { type: integer, default: 1e19 }
          page: { type: Page, default: {} }
          width?: { type: integer, fill: false }
