catalog: 1
server: { name: shop }
products:
  orders:
    upstream:
      url: https://api.example.com
      auth: { env: KEY, query: key }
      headers: { X-Tenant: { caller: organisation }, X-Name: name }
    tools:
      a:
        description: A.
        input: { id: string, owner: string }
        http:
          request: GET /orders/{id}
          path: { order: id }
          query:
            key: id
            both: { field: id, value: 1 }
            ids: { field: id, style: matrix }
            tags: { field: id, explode: true }
            owner: { caller: subject }
            who: { caller: email }
          headers: { x-tenant: id, Content-Type: id }
      b:
        description: B.
        input: { name: string, new_name: string }
        http: { request: POST /orders, body: { name: { field: new_name, style: deep } } }
      c: { description: C., http: POST /orders, input: { scan: file } }
      d: { description: D., http: { request: PUT /a, content_type: text/csv }, input: { n: integer } }
      e: { description: E., http: { request: PUT /a, content_type: text/csv, body: n }, input: { n: integer } }
      f: { description: F., http: { request: PUT /a, content_type: multipart/form-data, body: n }, input: { n: file } }
      g: { description: G., http: { request: GET /a, accept: json } }
