# What the envelope target serves. It has no upstream, so no request can leave the process.
catalog: 1
server: { name: shop }
products:
  shop:
    prefix: false
    tools:
      echo:
        description: Gives back its input.
        effect: write
        confirm: Echo {text}?
        input: { text: string }
        output: { input: json }
      find:
        description: Gives back its input.
        effect: read
        input:
          id: { type: integer, min: 1 }
          tags?: [{ enum: [new, old] }]
          wait: { type: duration, default: 5s }
          near?: { fields: { lat: number, at?: timestamp } }
        output: { input: json }
        resource: shop://orders/{id}{?wait}
    resources:
      terms: { uri: "shop://terms", description: The terms., text: No refunds. }
    prompts:
      greet: { description: A greeting., input: { who: { enum: [you, me] } }, text: "Greet {who}." }
