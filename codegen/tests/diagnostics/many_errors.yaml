catalog: 1
server: { name: shop, titel: Example Shop }

scopes:
  orders:read: Read orders.

types:
  Job: { job_id: uuid, status: Sate }
  State: { enum: [queued, succeeded] }

products:
  orders:
    scope: order:read
    upstream: { url: "https://api.example.com" }
    tools:
      order.get: { description: One order., http: GET /orders/{id}, input: { id: uuid } }
      order.list:
        description: A customer's orders.
        http: GET /customers/{customer_id}/orders
        input:
          limit: { type: integer, max: 100, default: 200 }
      order.export:
        description: Export orders.
        description: Export every order.
        effect: write
        task: optional
        input: { fromDate: date, from_date: date }
        output: Job
