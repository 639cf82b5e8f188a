catalog: 1
server: { name: shop }
scopes:
  render:render: Render pages.
products:
  render:
    tools:
      pdf: { description: Print a page., effect: write, scope: rendr:render }
      usage: { description: What was used., effect: read, scope: billing }
