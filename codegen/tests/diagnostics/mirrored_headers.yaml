catalog: 1
server: { name: shop }
products:
  orders:
    tools:
      list:
        description: List orders.
        effect: read
        input:
          region: { type: string, mcp_header: Region }
          zone: { type: string, mcp_header: region }
          ratio: { type: number, mcp_header: Ratio }
          page: { fields: { size: { type: integer, mcp_header: Size } } }
          tenant: { type: string, mcp_header: The Tenant }
