catalog: 1
server: { name: shop }
products:
  orders:
    prompts:
      review: { description: Review., text: "Review {order}.", complete: true }
    asks:
      both: { message: Which?, sample: 10, roots: true }
      silent: { sample: 10 }
      word: { message: Which?, form: string }
      nested: { message: Where?, form: { places: [string] } }
