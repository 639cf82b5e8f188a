swagger: '2.0'
host: api.example.com
basePath: /v2
securityDefinitions: { key: { type: apiKey, in: header, name: X-Key }, token: { type: apiKey, in: query, name: token } }
paths:
  /a/{id}.{format}?mode=x:
    get:
      security: [{ token: [] }]
      consumes: [application/x-www-form-urlencoded]
      parameters:
        - { name: id, in: path, type: array, items: { type: integer, enum: [1, 2] } }
        - { name: q, in: query, type: string, default: a, collectionFormat: pipes }
        - { name: r, in: formData, type: boolean, required: true }
        - { name: X-A, in: header, type: number, minimum: 0, default: 1 }
    post:
      consumes: [multipart/form-data]
      produces: [text/csv]
      parameters: [{ name: file, in: formData, type: file }, { name: id, in: query, type: string, format: date-time }]
      responses: { 200: { schema: { type: array, items: { properties: { a: { type: string } } } }, headers: { X-Total: {} } } }
