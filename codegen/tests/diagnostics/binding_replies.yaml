catalog: 1
server: { name: shop }
products:
  orders:
    upstream: { url: "https://api.example.com" }
    tools:
      a: { description: A., http: POST /a, retries: 1 }
      b: { description: B., http: GET /a, retries: 9, max_result: 100 }
      c: { description: C., http: { request: GET /a, reply_headers: { result: ETag, id: Set-Cookie } } }
      d: { description: D., http: { request: GET /a, next_page: cursor } }
      e: { description: E., http: { request: GET /a, next_page: { header: X-Next, field: page } } }
  jobs:
    upstream: { url: "https://api.example.com" }
    jobs: { get: get }
    tools:
      get:
        description: A job.
        http: { request: "GET /jobs/{id}", reply_headers: { tag: ETag } }
        input: { id: string }
