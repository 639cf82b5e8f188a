catalog: 1
server: { name: shop }
types:
  Backwards: { type: integer, min: 10, max: 1 }
  Long: { type: string, min: 5000 }
  Fraction: { type: integer, max: 1.5 }
  Huge: { type: integer, max: 99999999999999999999 }
  Negative: { list: string, min: 200, max: -1 }
  Wordy: { type: number, min: low }
  Slow: { type: duration, max: 30 }
  Flag: { type: boolean, max: 1 }
  Count: { type: integer, pattern: "^1" }
  Shorter: { type: Slug, max: 10 }
  Slug: { type: string, pattern: "^(?!-)" }
  Digits: { type: string, pattern: [0-9] }
products: {}
