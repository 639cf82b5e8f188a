catalog: 1
server: { name: shop }
types:
  Level0: string
  Level1: [{ fields: { a: Level0, b: Level0, c: Level0, d: Level0, e: Level0, f: Level0, g: Level0, h: Level0 } }]
  Level2: [{ fields: { a: Level1, b: Level1, c: Level1, d: Level1, e: Level1, f: Level1, g: Level1, h: Level1 } }]
  Level3: [{ fields: { a: Level2, b: Level2, c: Level2, d: Level2, e: Level2, f: Level2, g: Level2, h: Level2 } }]
  Level4: [{ fields: { a: Level3, b: Level3, c: Level3, d: Level3, e: Level3, f: Level3, g: Level3, h: Level3 } }]
  Level5: [{ fields: { a: Level4, b: Level4, c: Level4, d: Level4, e: Level4, f: Level4, g: Level4, h: Level4 } }]
  Deep: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[string]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]
products:
  orders:
    tools:
      wide: { description: Too many types., effect: read, output: Level5 }
      deep: { description: Too deep., effect: read, output: Deep }
