openapi: 3.0.3
components:
  securitySchemes:
    key: { type: apiKey, in: query, name: api_key }
    token: { type: http, scheme: bearer }
x-text: &text { type: string }
x-whole: &whole { type: integer }
paths:
  /labels/{name}:
    patch:
      operationId: rename
      parameters: [{ name: name, in: path, schema: *text }]
      requestBody:
        content:
          application/json: { schema: { properties: { name: *text } } }
  /labels:
    put:
      operationId: settle
      requestBody:
        content:
          application/json: { schema: { properties: { a: { type: integer, default: 1 } } } }
    post:
      operationId: add
      requestBody:
        content:
          application/json: { schema: { items: *text } }
    delete:
      operationId: drop
      parameters: [{ name: all, in: query, schema: { type: boolean } }]
      requestBody:
        content:
          application/json: { schema: { properties: { id: *whole } } }
  /items:
    get:
      operationId: find
      parameters:
        - { name: sku, in: query, explode: false, schema: { items: *text } }
        - { name: tag, in: query, schema: { items: *text } }
        - { name: pipe, in: query, style: pipeDelimited, schema: { items: *whole } }
        - { name: space, in: query, style: spaceDelimited, schema: { items: *whole } }
        - { name: box, in: query, style: deepObject, schema: { properties: { w: *whole } } }
        - { name: "where[city]", in: query, schema: *text }
        - { name: $top, in: query, schema: *whole }
        - { name: due<, in: query, schema: *whole }
        - { name: due>, in: query, schema: *whole }
        - { name: api_key, in: query, required: true, schema: *text }
        - { name: Authorization, in: header, required: true, schema: *text }
        - { name: If-Match, in: header, schema: *text }
        - { name: locale, in: cookie, schema: *text }
  /files/{id}/{path}?raw=1#download:
    get:
      operationId: get
      parameters:
        - { name: id, in: path, schema: *text }
        - { name: path, in: path, allowReserved: true, schema: *text }
  /forms:
    post:
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: { properties: { to: { properties: { city: *text } } } }
