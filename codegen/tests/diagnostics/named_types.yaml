catalog: 1
server: { name: shop }
types:
  order: { id: uuid }
  Line-Item: { id: uuid }
  Slug: { type: string, maxLength: 63 }
  Note: { type: string, max: 80, nullable: true }
  Job: { description: A job in the queue., id: uuid }
products: {}
