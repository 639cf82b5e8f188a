catalog: 1
server:
  name: Example Shop
  description: A shop that sells many things. A shop that sells many things. A shop that sells many things. A shop that sells many things. Really.
  url: mcp.example.com
  registry_name: shop
  tool_names: underscores
  listing: grantd
  page_size: 0
products: {}
