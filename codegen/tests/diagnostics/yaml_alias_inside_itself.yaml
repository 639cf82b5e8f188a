catalog: 1
server: { name: shop }
types:
  Tree: &tree { children: [*tree] }
products: {}
