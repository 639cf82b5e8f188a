catalog: 1
server: { name: shop }
types:
  Times: { made: timestamp }
  Job: { job_id: uuid, status: { enum: [queued, done, failed] }, times: Times }
products:
  a:
    jobs: { get: poll }
    tools:
      poll: &poll { description: Poll., effect: read, input: { id: uuid }, output: Job }
      start: { description: Start., effect: write, task: optional, output: Job }
  b:
    jobs: { get: poll, id: job_id, created_at: times.mad, status: { completed: dome } }
    tools:
      poll: *poll
      start: { description: Start., effect: write, task: optional, output: { id: uuid } }
