catalog: 1
server: { name: shop }
types:
  Page: { url?: url, html?: string }
products:
  orders:
    tools:
      render:
        description: Render a page.
        effect: write
        input: { url: url, html?: string, text?: string }
        exactly_one: [url, htlm]
        at_most_one: { first: [html, text], second: [text] }
      print:
        description: Print a page.
        effect: write
        input: Page
        exactly_one: [url, html]
