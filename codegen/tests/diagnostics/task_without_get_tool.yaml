catalog: 1
server: { name: shop }
products:
  orders:
    tools:
      export: { description: Export orders., effect: write, task: optional }
      archive: { description: Archive orders., effect: write, task: optional }
