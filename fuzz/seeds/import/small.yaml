openapi: 3.0.3
paths: { /a: { post: { requestBody: { content: { application/json: { schema: { $ref: '#/components/schemas/A' } } } } } } }
components:
  schemas:
    A: { properties: { a: { $ref: '#/components/schemas/B' }, b: { type: integer, maximum: 5, default: 1 } }, oneOf: [{ required: [a] }, { required: [b] }] }
    B: { default: { type: x }, properties: { type: { type: string, enum: [x, y] }, max: { items: { $ref: '#/components/schemas/A' }, default: [] } } }
