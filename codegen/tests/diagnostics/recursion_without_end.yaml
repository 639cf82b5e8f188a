catalog: 1
server: { name: shop }
types:
  Chicken: { egg: Egg }
  Egg: { chicken: Chicken }
  Same: Same
  Nest: [Nest]
  Tree:
    children: { list: Tree, default: [{}, {}] }
products: {}
