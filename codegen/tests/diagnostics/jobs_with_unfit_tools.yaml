catalog: 1
server: { name: shop }
products:
  a:
    jobs: { cancel: stop }
  b:
    jobs: { get: poll, cancel: stop, update: answer }
    tools:
      poll: { description: Poll., effect: write, input: { id: uuid }, output: { id: uuid, status: string } }
      stop: { description: Stop., effect: destroy, input: { id: uuid, why: string } }
      answer: { description: Answer., effect: write, input: { id: uuid }, confirm: Sure? }
  c:
    jobs: { get: poll, questions: asked }
    tools:
      poll: { description: Poll., effect: read, input: { id: uuid } }
      start: { description: Start., effect: write, task: always }
