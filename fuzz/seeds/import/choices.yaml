openapi: 3.1.0
info: { title: Pets API, version: '1' }
servers: [{ url: 'https://{region}.example.com/v1', variables: { region: { default: eu } } }]
security: [{ key: [], basic: [] }]
paths:
  /pets/{id}:
    parameters: [{ name: id, in: path, required: true, schema: { type: string, format: uuid } }]
    put:
      tags: [pets]
      operationId: putPet
      parameters:
        - { name: 'filter', in: query, style: deepObject, schema: { $ref: '#/components/schemas/Cat' } }
        - { name: X-Mode, in: header, schema: { enum: [a, b], default: a } }
        - { name: ids, in: cookie, explode: false, schema: { type: array, items: { type: integer } } }
      requestBody: { content: { application/json: { schema: { $ref: '#/components/schemas/Pet' } } } }
      responses: { '200': { content: { application/json: { schema: { $ref: '#/components/schemas/Dog' } } } } }
components:
  securitySchemes:
    key: { type: apiKey, in: query, name: key }
    basic: { type: http, scheme: basic }
  schemas:
    Pet: { oneOf: [{ $ref: '#/components/schemas/Cat' }, { $ref: '#/components/schemas/Dog' }], discriminator: { propertyName: kind } }
    Cat: { required: [lives], properties: { lives: { type: integer, minimum: 1, exclusiveMaximum: 10, default: 9 }, toys: { type: array, minItems: 1, maxItems: 3, items: { const: ball }, default: [ball] } } }
    Dog: { allOf: [{ $ref: '#/components/schemas/Base' }, { required: [bark], properties: { bark: { type: [string, 'null'], pattern: '^w+$', minLength: 1, maxLength: 9, example: ww } } }] }
    Base: { additionalProperties: { type: number, maximum: 0.5, enum: [0.25, 0.5] }, properties: { friend: { anyOf: [{ $ref: '#/components/schemas/Pet' }, { type: boolean }], nullable: true }, born: { type: string, format: date, readOnly: false, default: '2020-01-01' } } }
